"""The facade that every front door calls: it reads the settings and wires the parts together."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from regreen.folders import cache_folder, project_folder
from regreen.settings import Settings, load_settings
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources, is_too_wide
from regreen_experts.models import Model, Stage, find_model
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.outlines import Outlines

if TYPE_CHECKING:
    from regreen.api.diagnoses import Diagnoses
    from regreen.api.experts import Experts
    from regreen.api.learning import Learning
    from regreen.api.notes import Notes
    from regreen.api.repairs import Repairs
    from regreen.api.runs import Runs
    from regreen.api.secrets import Secrets
    from regreen.api.tasks import Tasks
    from regreen.api.testing import Testing
    from regreen.api.upkeep import Upkeep

_TEST_FOLDERS = ("tests", "test")
_PROJECT_MARKS = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml"),
    *("tox.ini", "setup.cfg", "setup.py", "manage.py"),
    *(".regreen/notes", ".regreen/config.yaml", ".git"),
)
# These count only where there is none of the above, since one repository may hold many of them.
_PACKAGE_MARKS = (
    "package.json",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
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


class Workspace:
    """One project. Making it runs nothing and reads nothing."""

    def __init__(
        self,
        root: Path,
        *,
        flags: Mapping[str, object] | None = None,
        editor: Mapping[str, object] | None = None,
        ask: Callable[[str], bool] | None = None,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        """`ask` puts a yes-or-no question to the user, and `warn` tells them of our own trouble."""
        if not root.is_dir():
            raise RegreenError(f"{root} is not a folder.")
        self.root = root.resolve()
        self.flags = dict(flags or {})
        self.editor = dict(editor or {})
        self.ask = ask
        self.warn = warn
        self.buffers: dict[str, str] = {}
        """The text of the open documents, by file. The front door keeps it current."""
        self._troubles: set[str] = set()
        stored = cache_folder() / "outlines" / f"{project_folder(self.root).name}.msgpack"
        self._index = SymbolIndex(Sources(self.root), Outlines(stored))

    def settings(self, *, ask: bool = False) -> Settings:
        """The settings now. With `ask`, the user is asked about any that await approval."""
        # A user who can be asked gets the question at their next action, and no warning besides.
        warn = (lambda message: None) if self.ask else self.warn
        return load_settings(
            self.root, self.flags, self.editor, ask=self.ask if ask else None, warn=warn
        )

    def require_project(self) -> None:
        """In the home folder there are the user's own settings, experts and notes, but no code."""
        if is_too_wide(self.root):
            raise no_project(self.root)

    def snapshot(self) -> SymbolIndex:
        """The project as it is now, unsaved buffers included. Files are read on demand."""
        return self._index.over(Sources(self.root, self.buffers))

    def model(self, stage: Stage) -> Model | None:
        """The model for one task, behind the gate for secrets."""
        return find_model(self.settings().models, stage, self.warn, self.secrets.masking(stage))

    @contextmanager
    def harmless(self, what: str) -> Iterator[None]:
        """For side work, whose trouble fails nothing. A cause such as a full disk warns once."""
        try:
            yield
        except Exception as error:
            cause = error.__cause__ or error
            trouble = str(cause.errno if isinstance(cause, OSError) else cause)
            if trouble not in self._troubles:
                self._troubles.add(trouble)
                self.warn(f"Could not {what}: {error}")

    @cached_property
    def secrets(self) -> "Secrets":
        from regreen.api.secrets import Secrets

        return Secrets(self)

    @cached_property
    def repairs(self) -> "Repairs":
        from regreen.api.repairs import Repairs

        return Repairs(self)

    @cached_property
    def diagnoses(self) -> "Diagnoses":
        from regreen.api.diagnoses import Diagnoses

        return Diagnoses(self)

    @cached_property
    def notes(self) -> "Notes":
        from regreen.api.notes import Notes

        return Notes(self)

    @cached_property
    def upkeep(self) -> "Upkeep":
        from regreen.api.upkeep import Upkeep

        return Upkeep(self)

    @cached_property
    def experts(self) -> "Experts":
        from regreen.api.experts import Experts

        return Experts(self)

    @cached_property
    def tasks(self) -> "Tasks":
        from regreen.api.tasks import Tasks

        return Tasks(self)

    @cached_property
    def testing(self) -> "Testing":
        from regreen.api.testing import Testing

        return Testing(self)

    @cached_property
    def runs(self) -> "Runs":
        from regreen.api.runs import Runs

        return Runs(self)

    @cached_property
    def learning(self) -> "Learning":
        from regreen.api.learning import Learning

        return Learning(self)
