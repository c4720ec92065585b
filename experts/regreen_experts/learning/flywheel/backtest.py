"""Runs a draft's recorded tasks again, on the code as it was, with the draft and without."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted
from regreen_experts.learning.flywheel.drafts import Draft
from regreen_experts.locator.passes import Passes
from regreen_experts.models import BudgetSpent, Model, Prompt, Reply, Traits
from regreen_experts.pipelines.expert_advice import ExpertAdvice
from regreen_experts.pipelines.planning import plan
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.tasks import BUDGET_SECONDS, run_task
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.registry import Expert, Pipeline, Registry
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_memory import Folders, Memory
from regreen_memory.settings import MemorySettings

_FEWEST = 3


def _no_search(job: Job, context: Context, log: AttemptLog) -> None:
    """An expert advises only the model, and the search would hide its effect."""


class _Watched:
    """A repair goes on when its model dies, but then it says nothing of the draft."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.name = model.name
        self.trouble: RegreenError | None = None

    def traits(self, job: Job) -> Traits:
        with self._watching():
            return self._model.traits(job)

    def complete(self, job: Job, prompt: Prompt) -> Reply:
        with self._watching():
            return self._model.complete(job, prompt)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except RegreenError as error:
            self.trouble = None if isinstance(error, BudgetSpent) else error
            raise


class Backtest(Struct, frozen=True):
    registry: Registry
    """Without any draft."""
    model: Callable[[], Model]
    """Gives one with a fresh budget."""
    repairer: Callable[[Model], Repairer]
    budget: float | None

    def checked(
        self, job: Job, draft: Draft, tasks: Sequence[tuple[Trajectory, SymbolIndex]]
    ) -> Draft:
        """Trouble with the set-up is an error, and leaves the draft where it was."""
        errors: list[RegreenError] = []

        def solves(at: int, expert: Expert | None) -> bool | None:
            who = expert.name if expert else "the incumbent"
            job.report("backtest", f"Task {at + 1} of {len(tasks)}, with {who}")
            model, (run, index) = _Watched(self.model()), tasks[at]
            try:
                status = self._again(job, model, run, index, draft.kind.pipeline, expert).status
            except RegreenError as error:
                errors.append(error)
                status = "passing"
            if model.trouble:
                raise model.trouble
            # What no longer fails, or no longer runs, can tell nothing.
            return None if status in ("passing", "flaky") else status in ("fixed", run.status)

        results = {at: solves(at, draft.expert) for at in range(len(tasks))}
        usable = [at for at, result in results.items() if result is not None]
        if errors and not usable:
            raise errors[0]
        if len(usable) < _FEWEST:
            detail = f"Only {len(usable)} of its {len(draft.runs)} tasks can still be run."
            return replace(draft, state="stopped", detail=detail)
        ours = sum(bool(results[at]) for at in usable)
        detail = f"It solved {ours} of {counted(len(usable), 'recorded task')}"
        theirs = 0
        # Nothing can beat a full score, so that spares half of the runs.
        if ours < len(usable):
            theirs = sum(bool(solves(at, None)) for at in usable)
            detail += f", and the incumbent {theirs}"
        if ours < max(theirs, 1):
            return replace(draft, state="stopped", detail=f"{detail}.")
        return replace(draft, check="ab", detail=f"{detail}.")

    def _again(
        self,
        job: Job,
        model: Model,
        run: Trajectory,
        index: SymbolIndex,
        pipeline: Pipeline,
        expert: Expert | None,
    ) -> Repair:
        root = index.sources.root
        with tempfile.TemporaryDirectory(prefix="regreen-backtest-") as folder:
            scratch = Path(folder)
            # Memory holds the answers, and must not hear of these runs.
            repairer = replace(
                self.repairer(model),
                memory=Memory(
                    Folders(scratch, scratch, scratch, scratch),
                    lambda: MemorySettings(enabled=False),
                ),
                passes=Passes(root, scratch / "passes.json"),
                search=_no_search,
                advice=ExpertAdvice(self.registry, expert),
            )
            if not run.words:
                return repairer.repair(job, index, run.tests, self.budget)
            file, _, name = run.place.partition("::")
            at = (index.outline(file).named(name) if name else None) or root / file
            with job.part(self.budget or BUDGET_SECONDS) as part:
                task, named = plan(
                    part, self.registry, None, index, run.words, expert, at, pipeline
                )
                return run_task(part, repairer, model, index, task, named, self.budget)
