"""Finds the top folder of a project."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from regreen_experts.core.cloned import read_cloned
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import is_too_wide, is_tool_folder, repository_root

_TEST_FOLDERS = ("tests", "test")
_PROJECT_MARKS = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml"),
    *("tox.ini", "setup.cfg", "setup.py", "manage.py"),
    *(".regreen/notes", ".regreen/config.yaml", ".git"),
)
_OWN_COMMAND = re.compile(rb"(?im)^\W*(test[ _-]?prefix|junit[ _-]?xml)\W*:")


def project_root(folder: Path, default: Path | None = None) -> Path:
    """The nearest folder, from `folder` upwards, that is the top of a project or its workspace.

    With none it is `default`, or else `folder` itself, even if that `is_too_wide`.
    """
    root = _nearest(folder, default)
    while not (os.path.exists(root / ".git") or is_too_wide(root) or _runs_alone(root)):
        from regreen_experts.runners.project.workspaces import joined_at

        if (above := joined_at(root)) is None:
            break
        root = _nearest(above, above) if repository_root(above) else above
    return root


def _nearest(folder: Path, default: Path | None = None) -> Path:
    folder = folder.resolve()
    tops = list(takewhile(lambda top: not is_too_wide(top), (folder, *folder.parents)))
    if default and is_too_wide(default):
        # Nobody chose a folder, so take the least that holds these tests or this package whole.
        return _nearest(next((top for top in tops[:-1] if _is_whole(top)), [folder, *tops][-1]))
    for top in tops:
        if any(os.path.exists(top / mark) for mark in _PROJECT_MARKS):
            # A folder of tests may have its own pytest.ini, but the code is beside it.
            is_part = top.name in _TEST_FOLDERS and top != tops[-1]
            is_part = is_part and not os.path.exists(top / ".git")
            return _nearest(top.parent, default or top) if is_part else top
    if default and folder.is_relative_to(default.resolve()):
        return default.resolve()
    return next(_packages_among(tops), default or folder).resolve()


def _packages_among(folders: Sequence[Path]) -> Iterator[Path]:
    if folders:
        from regreen_experts.runners.project.workspaces import is_package

        yield from (own for own in folders if own.name not in _TEST_FOLDERS and is_package(own))


def _runs_alone(folder: Path) -> bool:
    """A wrapper or a command that was set up for one package can't run its siblings' tests."""
    with suppress(RegreenError):
        settings = read_cloned(folder, folder / ".regreen" / "config.yaml", 1_000_000)
        return _OWN_COMMAND.search(settings) is not None
    return False


def member_around(root: Path, folder: Path) -> str:
    """The package that holds a folder, from the root. Empty if that is the root's own."""
    folder = folder.resolve()
    inside = [own for own in (folder, *folder.parents) if own != root and own.is_relative_to(root)]
    member = next(_packages_among(inside), None)
    return member.relative_to(root).as_posix() if member else ""


def place_for(tests: Sequence[str]) -> tuple[Path, str]:
    """The project and its member around the first of the tests, or else the current folder."""
    try:
        root = project_root(folder := Path.cwd())
    except FileNotFoundError as error:
        raise RegreenError("The current folder no longer exists.") from error
    if tests and os.path.exists(path := Path(tests[0].partition("::")[0])):
        folder = path if path.is_dir() else path.parent
        root = project_root(folder, root if folder.resolve().is_relative_to(root) else None)
    return root, member_around(root, folder)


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
