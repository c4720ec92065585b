"""What every side of a workspace needs: the root, the settings, the code and the user."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from regreen.api.codebase import Codebase
from regreen.api.roots import can_be_project, no_project
from regreen.folders import cache_folder, project_folder, stored_projects
from regreen.settings import RISK, Settings, approvals, load_settings
from regreen.settings.layers import Members, choices
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.core.subfolders import subfolders
from regreen_experts.models import Lender, Model, ModelStatus, Stage, find_model, model_status
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.outlines import Outlines

if TYPE_CHECKING:
    from regreen.api.secrets import Secrets


class BaseWorkspace:
    """A `Workspace` without its sides, so that they can depend on it and it not on them."""

    def __init__(
        self,
        root: Path,
        *,
        member: str = "",
        flags: Mapping[str, object] | None = None,
        editor: Mapping[str, object] | None = None,
        ask: Callable[[str], bool] | None = None,
        warn: Callable[[str], None] = lambda message: None,
        lender: Lender | None = None,
        stays_open: bool = False,
    ) -> None:
        """`ask` puts a yes-or-no question to the user, and `warn` tells them of our own trouble.

        `lender` reaches the model of an editor that lends one. If the front door `stays_open`,
        actions start from what the warm session knows, and it must close that at its end.
        `member` is the folder of the package that the user works in, if it is not the root.
        """
        if not root.is_dir():
            raise RegreenError(f"{root} is not a folder.")
        self.root, self.member = root.resolve(), member
        self.flags = dict(flags or {})
        self.editor = dict(editor or {})
        self.editors: Mapping[str, Mapping[str, object]] = {}
        """The editor's settings for each package that it was opened on."""
        self.ask = ask
        self.on_warning = warn
        self.lender = lender
        self.stays_open = stays_open
        self.buffers: dict[str, str] = {}
        """The text of the open documents, by file. The front door keeps it current."""
        self._troubles: set[str] = set()
        stored = cache_folder() / "outlines" / f"{project_folder(self.root).name}.msgpack"
        self._index = SymbolIndex(Sources(self.root), Outlines(stored))

    def warn(self, message: str) -> None:
        self.on_warning(message)

    @cached_property
    def subfolders(self) -> dict[str, frozenset[str]]:
        return subfolders(self.root)

    @cached_property
    def earlier_roots(self) -> dict[str, Path]:
        """By their folders, the packages that may have notes, settings or answers of their own."""
        stored = stored_projects(self.root / folder for folder in self.subfolders)
        return {
            folder: self.root / folder
            for folder in dict.fromkeys([self.member, *self.subfolders])
            if folder
            if folder == self.member
            or ".regreen" in self.subfolders[folder]
            or self.root / folder in stored
        }

    def members(self) -> Members:
        return Members(self.member, tuple(self.earlier_roots), self.editors)

    def settings(self, *, ask: bool = False) -> Settings:
        """The settings now. With `ask`, the user is asked about any that await approval."""
        # A user who can be asked gets the question at their next action, and no warning besides.
        warn = (lambda message: None) if self.ask else self.on_warning
        return load_settings(
            self.root,
            self.flags,
            self.editor,
            self.members(),
            ask=self.ask if ask else None,
            warn=warn,
        )

    def approve_settings(self, agrees: Callable[[str], bool]) -> list[str] | None:
        """Approve what the project's own file sets, if the user `agrees` to a statement of it.

        Returns the settings that were approved, or None if none awaited approval.
        """
        found = choices(self.root, {}, {}, self.members())
        waiting = [c for c in found if approvals.awaits_approval(self.root, c)]
        if not waiting:
            return None
        described = [approvals.describe(choice) for choice in waiting]
        if not agrees(f"This project sets {'; '.join(described)}. {RISK}"):
            return []
        approvals.approve(self.root, waiting)
        return described

    def revoke_approvals(self) -> int:
        return sum(map(approvals.revoke, [self.root, *self.earlier_roots.values()]))

    def require_project(self) -> None:
        """In the home folder there are the user's own settings, experts and notes, but no code."""
        if not can_be_project(self.root):
            raise no_project(self.root)

    def snapshot(self) -> SymbolIndex:
        """The project as it is now, unsaved buffers included. Files are read on demand."""
        return self._index.over(Sources(self.root, self.buffers))

    def codebase(self) -> Codebase:
        """The `snapshot` as a front door reads it."""
        return Codebase(self.snapshot())

    def model_status(self, *, ask: bool = False) -> ModelStatus:
        return model_status(self.settings(ask=ask).models, lender=self.lender)

    def model(self, stage: Stage) -> Model | None:
        """The model for one task, behind the gate for secrets."""
        masking = self.secrets.masking(stage)
        return find_model(self.settings().models, stage, self.warn, masking, self.lender)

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

        return Secrets(self.root, self.settings, self.snapshot)
