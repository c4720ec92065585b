"""The facade's side for running tests, locating and fixing. Its calls block."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from regreen.folders import cache_folder, project_folder
from regreen_experts.context.context import Context
from regreen_experts.context.limits import Limits
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Run
from regreen_experts.locator.passes import Passes
from regreen_experts.pipelines.failures import run_tests
from regreen_experts.pipelines.locate import locate
from regreen_experts.pipelines.report import Location, Repair
from regreen_experts.pipelines.snapshot_digest import basis_of
from regreen_experts.pipelines.unasked import question_before_writing
from regreen_experts.symbols import SymbolIndex

if TYPE_CHECKING:
    from regreen.api import Workspace
    from regreen_experts.models import Model
    from regreen_experts.models.web.search import WebSearch
    from regreen_experts.pipelines.repair import Repairer
    from regreen_experts.registry import Expert
    from regreen_experts.vcs.branch import NewBranch


class Repairs:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self.limits = Limits()

    def run_tests(self, job: Job, tests: Sequence[str] = ()) -> Run:
        index = self._workspace.snapshot()
        with self._workspace.testing.runner().open(index) as session:
            run = run_tests(job, Context(index, session), tests)
        self._passes().record(run)
        self._workspace.learning.saw_tests(index, run)
        return run

    def _passes(self) -> Passes:
        root = self._workspace.root
        return Passes(root, cache_folder() / "passes" / f"{project_folder(root).name}.json")

    def locate(self, job: Job, tests: Sequence[str] = (), *, values: bool = False) -> Location:
        workspace, index = self._workspace, self._workspace.snapshot()
        passes, memory = self._passes(), workspace.notes.memory
        with workspace.testing.runner().open(index) as session:
            location = locate(job, Context(index, session), tests, passes, memory, values=values)
        workspace.learning.saw_tests(index, location.run)
        return location

    def fix(
        self,
        job: Job,
        tests: Sequence[str] = (),
        budget: float | None = None,
        expert: str | None = None,
    ) -> Repair:
        workspace, settings = self._workspace, self._workspace.settings(ask=True)
        named = workspace.experts.registry.get(expert).require("repair") if expert else None
        repairer = self.repairer(workspace.model("repair"), named)
        index = workspace.snapshot()
        basis = self.basis(index)
        with workspace.runs.recording(job, tests=tests) as (recorded, recording):
            repair = repairer.repair(recorded, index, tests, budget or settings.budget)
        workspace.learning.saw_tests(index, repair.run)
        repair = replace(repair, basis=basis)
        return workspace.runs.repaired(recording, index, repair, named_expert=bool(named))

    def repairer(self, model: "Model | None", expert: "Expert | None" = None) -> "Repairer":
        from regreen_experts.pipelines.expert_advice import ExpertAdvice
        from regreen_experts.pipelines.repair import Repairer
        from regreen_experts.strategies.search import search

        asking = None
        if model:
            from regreen_experts.strategies.writing.defining import DefiningStrategy

            asking = DefiningStrategy(model, self._web()).run
        runner = self._workspace.testing.runner(ask=False)
        advice = ExpertAdvice(self._workspace.experts.registry, expert)
        memory = self._workspace.notes.memory
        return Repairer(runner, memory, self._passes(), search, asking, advice, self.limits)

    def _web(self) -> "WebSearch | None":
        settings = self._workspace.settings().web
        if settings.search == "off":
            return None
        from regreen_experts.models.web.search import WebSearch

        return WebSearch(settings, self._workspace.warn, self._workspace.secrets.gate)

    def verify_again(self, job: Job, repair: Repair) -> Repair | None:
        from regreen_experts.pipelines.reverify import verify_again

        runner, index = self._workspace.testing.runner(), self._workspace.snapshot()
        basis = self.basis(index)
        if repair.task:
            from regreen_experts.pipelines.tasks import verify_task_again

            again = verify_task_again(job, runner, index, repair)
        else:
            again = verify_again(job, runner, index, repair)
        if again and repair.status == "partial":
            again = replace(again, status="partial")
        return again and replace(again, trajectory=repair.trajectory, basis=basis)

    def basis(self, index: SymbolIndex) -> str:
        return basis_of(index.sources, self._workspace.settings().runner)

    def is_outdated(self, repair: Repair) -> bool:
        """Whether any file or test setting has changed since the patch was verified."""
        index = self._workspace.snapshot()
        if repair.patch.outdated_files(index.sources):
            return True
        return bool(repair.basis) and repair.basis != self.basis(index)

    def question_before_writing(self, repair: Repair) -> str:
        return question_before_writing(self._workspace.snapshot(), repair)

    def check_alone(self, job: Job, repair: Repair, branch: "NewBranch") -> None:
        """A branch leaves out the user's uncommitted changes, so the fix must hold without them."""
        from regreen_experts.pipelines.reverify import check_alone

        if committed := branch.committed(self._workspace.root):
            index = self._workspace.snapshot().over(committed)
            check_alone(job, self._workspace.testing.runner(), index, repair)

    def apply(self, repair: Repair) -> None:
        repair.patch.write(self._workspace.snapshot().sources)
        self.accepted(repair)

    def accepted(self, repair: Repair) -> None:
        from regreen_experts.pipelines.remember import remember_accepted

        remember_accepted(self._workspace.notes.memory, self._workspace.snapshot(), repair)
        self._workspace.learning.saw_applied(repair)
        self._workspace.runs.decided(repair, "accepted")

    def rejected(self, repair: Repair, reason: str = "") -> None:
        from regreen_experts.pipelines.remember import remember_rejected

        remember_rejected(self._workspace.notes.memory, self._workspace.snapshot(), repair, reason)
        self._workspace.runs.decided(repair, "rejected", reason)
