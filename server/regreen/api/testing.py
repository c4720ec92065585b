"""The facade's side for a project's test runners, and the failures that they left."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from regreen.api.base import BaseWorkspace
from regreen.api.on_save import OnSave
from regreen.api.results import Results
from regreen.api.terminal_runs import TerminalRuns
from regreen.folders import cache_folder, project_folder
from regreen.settings.approvals import approve_services, is_service_approved
from regreen_experts.core.errors import RegreenError
from regreen_experts.runners.confinement.risks import Risk, described, refuse
from regreen_experts.runners.session import Runner
from regreen_experts.symbols.ids import test_symbol

if TYPE_CHECKING:
    from regreen_experts.runners.copy_pool import Shelf
    from regreen_experts.runners.project.packages import Packages


class Testing:
    def __init__(self, workspace: BaseWorkspace) -> None:
        self._workspace = workspace
        self.terminal = TerminalRuns(workspace)
        self.results = Results(workspace, self.terminal)
        self.on_save = OnSave(workspace)

    def terminal_files(self) -> tuple[Path, ...]:
        """Those that a run in a terminal writes."""
        return self.terminal.files()

    def last_failed(self) -> list[str]:
        """The tests that failed in the user's own last run, if they still exist."""
        index = self._workspace.snapshot()
        return [
            test
            for test in self.terminal.failed()
            if (test_symbol(index, test) if "::" in test else index.sources.exists(test))
        ]

    def failed_in(self, reports: Sequence[Path]) -> list[str]:
        """The tests that failed in JUnit XML reports, or in folders of them."""
        from regreen_experts.runners.junit.failed import failed_in

        return failed_in(self._workspace.snapshot(), reports, self._workspace.warn)

    def runner(
        self, *, ask: bool = True, reaching: tuple[str, ...] = (), shelf: "Shelf | None" = None
    ) -> Runner:
        """With `reaching`, it leaves out the packages whose tests can't reach those files."""
        from regreen_experts.runners.confinement.permissions import Permissions
        from regreen_experts.runners.project.runner import ProjectRunner
        from regreen_experts.runners.pytest.runner import PytestRunner

        self._workspace.require_project()
        workspace, settings = self._workspace, self._workspace.settings(ask=ask)
        kept = cache_folder() / "suites" / f"{project_folder(workspace.root).name}.json"
        permissions = Permissions(settings.runner, workspace.root, self._permit, self._is_approved)
        gate = cache(workspace.secrets.gate)
        warn = workspace.warn
        python = PytestRunner(permissions, kept, warn, lambda text: gate().masked(text), shelf)
        return ProjectRunner(python, self._builds(), warn, permissions, {}, reaching, shelf)

    def packages(self) -> "Packages":
        from regreen_experts.runners.project.packages import Packages

        self._workspace.require_project()
        sources = self._workspace.snapshot().sources
        return Packages(sources, self._workspace.settings().runner, self._builds())

    def meant(self) -> list[str]:
        """What the user means by naming no test: the member's own, if it has any, or else all."""
        member = self._workspace.member
        return [member] if member and self.packages().chosen else []

    def _builds(self) -> Path:
        return cache_folder() / "builds" / project_folder(self._workspace.root).name

    def _is_approved(self, risk: Risk) -> bool:
        root = self._workspace.root
        return any(
            is_service_approved(own, str(risk)) for own in {root, root / self._workspace.member}
        )

    def _permit(self, risks: Sequence[Risk]) -> None:
        root, ask = self._workspace.root, self._workspace.ask
        if new := [risk for risk in risks if not self._is_approved(risk)]:
            if ask is None:
                refuse(new)
            elif ask(f"{described(new)} Allow that for this project?"):
                approve_services(root, map(str, new))
            else:
                raise RegreenError(f"Stopped, since you did not allow the tests' use of {new[0]}.")
