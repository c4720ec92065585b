"""Finds the top folder of a project."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, takewhile
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import is_too_wide, is_tool_folder

_TEST_FOLDERS = ("tests", "test")
_PROJECT_MARKS = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml"),
    *("tox.ini", "setup.cfg", "setup.py", "manage.py"),
    *(".regreen/notes", ".regreen/config.yaml", ".git"),
)
# These count only where there is none of the above, since one repository may hold many of them.
_PACKAGE_MARKS = (
    *("package.json", "go.mod", "Cargo.toml"),
    *("pom.xml", "build.gradle", "build.gradle.kts"),
)
_WORKSPACE_MARKS = {
    "package.json": b'"workspaces"',
    "Cargo.toml": b"[workspace",
    "pom.xml": b"<modules>",
    **dict.fromkeys(
        ("pnpm-workspace.yaml", "go.work", "settings.gradle", "settings.gradle.kts"), b""
    ),
}


def project_root(folder: Path, default: Path | None = None) -> Path:
    """The nearest folder, from `folder` upwards, that is the top of a project.

    With none it is `default`, or else `folder` itself, even if that `is_too_wide`.
    """
    folder = folder.resolve()
    tops = list(takewhile(lambda top: not is_too_wide(top), (folder, *folder.parents)))
    if default and is_too_wide(default):
        # Nobody chose a folder, so take the least that holds these tests or this package whole.
        return project_root(next((top for top in tops[:-1] if _is_whole(top)), [folder, *tops][-1]))
    for top in tops:
        if any(os.path.exists(top / mark) for mark in _PROJECT_MARKS):
            # A folder of tests may have its own pytest.ini, but the code is beside it.
            is_part = top.name in _TEST_FOLDERS and top != tops[-1]
            is_part = is_part and not os.path.exists(top / ".git")
            return project_root(top.parent, default or top) if is_part else top
    if default and folder.is_relative_to(default.resolve()):
        return default.resolve()
    packages = (top for top in tops if any(os.path.isfile(top / mark) for mark in _PACKAGE_MARKS))
    return next(chain(filter(_is_workspace, tops), packages), default or folder).resolve()


def root_for(tests: Sequence[str]) -> Path:
    """The project around the first of the tests, or else around the current folder."""
    try:
        root = project_root(Path.cwd())
    except FileNotFoundError as error:
        raise RegreenError("The current folder no longer exists.") from error
    if not tests or not os.path.exists(path := Path(tests[0].partition("::")[0])):
        return root
    folder = path if path.is_dir() else path.parent
    return project_root(folder, root if folder.resolve().is_relative_to(root) else None)


def can_be_project(folder: Path) -> bool:
    """The home folder, what holds it and the top of a disk can't."""
    return not is_too_wide(folder)


def file_in(root: Path, path: Path) -> str | None:
    """None for a path outside, or in an environment: a library is no part of the project."""
    if not path.is_relative_to(root):
        return None
    file = path.relative_to(root)
    if any(is_tool_folder(root / folder) for folder in file.parents[:-1]):
        return None
    return file.as_posix()


def _is_whole(folder: Path) -> bool:
    is_part = folder.name in _TEST_FOLDERS or os.path.isfile(folder / "__init__.py")
    return not is_part or os.path.exists(folder / ".git")


def no_project(folder: Path) -> RegreenError:
    return RegreenError(
        f"{folder} is not a project: Regreen would copy all that is in it and run every test there."
        " Work in the project's own folder. Move a lone file into a folder of its own, with the"
        " code that it needs."
    )


def _is_workspace(folder: Path) -> bool:
    """Whether it is the top of several packages that are built together."""
    with suppress(OSError):
        return any(
            os.path.isfile(folder / name) and words in (folder / name).read_bytes()
            for name, words in _WORKSPACE_MARKS.items()
        )
    return False
