"""The facade's side for running tests, locating and fixing. Its calls block."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from regreen.api.base import BaseWorkspace
from regreen.api.experts import Experts
from regreen.api.learning import Learning
from regreen.api.notes import Notes
from regreen.api.runs import Runs
from regreen.api.testing import Testing
from regreen.folders import cache_folder, project_folder
from regreen_experts.context.context import Context
from regreen_experts.context.limits import Limits
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import listed
from regreen_experts.evidence.results import Run, is_within
from regreen_experts.locator.passes import Passes
from regreen_experts.models import Model
from regreen_experts.pipelines.expert_advice import ExpertAdvice
from regreen_experts.pipelines.failures import run_tests
from regreen_experts.pipelines.locate import locate
from regreen_experts.pipelines.remember import remember_accepted, remember_rejected, set_standing
from regreen_experts.pipelines.report import Location, Repair
from regreen_experts.pipelines.snapshot_digest import basis_of
from regreen_experts.pipelines.unasked import question_before_writing
from regreen_experts.registry import Expert
from regreen_experts.runners.session import Runner
from regreen_experts.symbols import SymbolIndex

if TYPE_CHECKING:
    from regreen_experts.models.web.search import WebSearch
    from regreen_experts.pipelines.live.knowledge import Knowledge
    from regreen_experts.pipelines.repair import Repairer
    from regreen_experts.strategies.loop.running import Values


@dataclass
class Repairs:
    _workspace: BaseWorkspace
    _notes: Notes
    _testing: Testing
    _experts: Experts
    _learning: Learning
    _runs: Runs
    _knowledge: "Callable[[SymbolIndex], AbstractContextManager[Knowledge]] | None" = None
    """Of the warm session, in a front door that stays open."""
    limits: Limits = field(default_factory=Limits)

    @contextmanager
    def _known(self, index: SymbolIndex) -> "Iterator[Knowledge | None]":
        if self._knowledge is None:
            yield None
            return
        # The warm session takes the settings as they are, so any that need a yes get it now.
        self._workspace.settings(ask=True)
        with self._knowledge(index) as known:
            yield known

    def run_tests(self, job: Job, tests: Sequence[str] = ()) -> Run:
        index = self._workspace.snapshot()
        with self._known(index) as known:
            if known:
                from regreen_experts.pipelines.live import actions

                run = actions.run_tests(job, known, tests)
            else:
                with self._testing.runner().open(index) as session:
                    run = run_tests(job, Context(index, session), tests)
        self._passes().record(run)
        self._learning.saw_tests(index, run)
        return run

    def _passes(self) -> Passes:
        root = self._workspace.root
        return Passes(root, cache_folder() / "passes" / f"{project_folder(root).name}.json")

    def locate(
        self, job: Job, tests: Sequence[str] = (), *, values: bool = False, run: Run | None = None
    ) -> Location:
        """A `run` that `run_tests` has just made of these tests is not made again."""
        index = self._workspace.snapshot()
        with self._known(index) as known:
            if known:
                from regreen_experts.pipelines.live import actions

                location = actions.locate(job, known, tests, run, values=values)
            else:
                location = self._locate(job, index, tests, run, values=values)
        self._learning.saw_tests(index, location.run)
        return location

    def _locate(
        self, job: Job, index: SymbolIndex, tests: Sequence[str], run: Run | None, *, values: bool
    ) -> Location:
        with self._testing.runner().open(index) as session:
            context = Context(index, session, gate=cache(self._workspace.secrets.gate))
            if run:
                context = replace(context, baseline=run, failures=run.failures, whole=not tests)
            return locate(job, context, tests, self._passes(), self._notes.memory, values=values)

    def values(
        self, job: Job, tests: Sequence[str], file: str, line: int, expression: str
    ) -> "Values":
        from regreen_experts.pipelines.values import values

        index = self._workspace.snapshot()
        with self._testing.runner().open(index) as session:
            return values(job, Context(index, session), tests, file, line, expression)

    def fix(
        self,
        job: Job,
        tests: Sequence[str] = (),
        budget: float | None = None,
        expert: str | None = None,
        *,
        update_tests: bool = False,
        so_far: bool = False,
    ) -> Repair:
        """`so_far` says that the live loop may find more failures, which are then meant too."""
        workspace, settings = self._workspace, self._workspace.settings(ask=True)
        named = self._experts.registry.get(expert).require("repair") if expert else None
        repairer = self.repairer(workspace.model("repair"), named)
        index = workspace.snapshot()
        basis = self.basis(index)
        budget, meant = budget or settings.budget, update_tests
        with (
            self._runs.recording(job, tests=tests) as (job, recording),
            self._known(index) as known,
        ):
            if known:
                from regreen_experts.pipelines.live import actions

                repair = actions.repair(
                    job, known, repairer, tests, budget, meant=meant, so_far=so_far
                )
            else:
                repair = repairer.repair(job, index, tests, budget, meant=meant)
        self._learning.saw_tests(index, repair.run)
        others = tuple(replace(each, basis=basis) for each in repair.alternatives)
        repair = replace(repair, basis=basis, alternatives=others)
        return self._runs.repaired(recording, index, repair, named_expert=bool(named))

    def fix_reported(
        self,
        job: Job,
        reports: Sequence[str],
        ids: list[str],
        expert: str | None,
        *,
        update_tests: bool = False,
    ) -> Repair:
        """Repair the tests that failed in JUnit reports, or those of them that `ids` name."""
        listed_there = self._testing.failed_in([Path(report).absolute() for report in reports])
        failed = [test for test in listed_there if not ids or any(is_within(test, i) for i in ids)]
        if not failed:
            among = f" within {listed(ids)}" if ids else ""
            message = f"No test{among} failed in {listed(reports)}, so none was run."
            return Repair("passing", message, Run({}))
        repair = self.fix(job, failed, expert=expert, update_tests=update_tests)
        if repair.status != "passing":
            return repair
        message = (
            f"What failed in {listed(reports)} passes here. The report may be of other code, or"
            " the failure may be flaky or depend on that machine."
        )
        return replace(repair, message=message)

    def repairer(
        self, model: Model | None, expert: Expert | None = None, runner: Runner | None = None
    ) -> "Repairer":
        from regreen_experts.pipelines.repair import Repairer
        from regreen_experts.strategies.search import search

        asking = None
        if model:
            from regreen_experts.strategies.writing.defining import DefiningStrategy

            asking = DefiningStrategy(model, self._web()).run
        runner = runner or self._testing.runner(ask=False)
        advice = ExpertAdvice(self._experts.registry, expert)
        memory = self._notes.memory
        return Repairer(
            runner,
            memory,
            self._passes(),
            search,
            asking,
            advice,
            self.limits,
            model,
            cache(self._workspace.secrets.gate),
        )

    def _web(self) -> "WebSearch | None":
        settings = self._workspace.settings().web
        if settings.search == "off":
            return None
        from regreen_experts.models.web.search import WebSearch

        return WebSearch(settings, self._workspace.warn, self._workspace.secrets.gate)

    def verify_again(self, job: Job, repair: Repair) -> Repair | None:
        from regreen_experts.pipelines.live import actions
        from regreen_experts.pipelines.reverify import verify_again

        index = self._workspace.snapshot()
        with self._known(index) as known:
            runner = actions.runner(job, known) if known else self._testing.runner()
            basis = self.basis(index)
            if repair.task:
                from regreen_experts.pipelines.tasks import verify_task_again

                again = verify_task_again(job, runner, index, repair)
            else:
                again = verify_again(job, runner, index, repair)
        if again and repair.status == "partial":
            again = replace(again, status="partial")
        return again and replace(again, trajectory=repair.trajectory, basis=basis)

    def current(self, job: Job, repair: Repair) -> Repair:
        """The repair, verified again if the user or git changed any file meanwhile."""
        if not self.is_outdated(repair):
            return repair
        edited = repair.patch.outdated_files(self._workspace.snapshot().sources) or ["The project"]
        if again := self.verify_again(job, repair):
            return again
        raise RegreenError(
            f"{', '.join(edited)} changed during the repair, and the fix does not hold for the new"
            " text. Run the repair again."
        )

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

    def apply(self, repair: Repair) -> None:
        repair.patch.write(self._workspace.snapshot().sources)
        self.accepted(repair)

    def accepted(self, repair: Repair) -> tuple[str, ...]:
        """Gives the ids of the cases that it added."""
        cases = remember_accepted(self._notes.memory, self._workspace.snapshot(), repair)
        self._learning.saw_applied(repair)
        self._runs.decided(repair, "accepted")
        return cases

    def undone(self, cases: Sequence[str], *, again: bool) -> None:
        """The user took back the fix of these cases, or with `again` has made it again."""
        set_standing(self._notes.memory, cases, holds=again)

    def rejected(self, repair: Repair, reason: str = "") -> None:
        remember_rejected(self._notes.memory, self._workspace.snapshot(), repair, reason)
        self._runs.decided(repair, "rejected", reason)
