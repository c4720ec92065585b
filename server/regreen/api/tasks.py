"""The facade's side for tasks in words. Its calls block."""

from pathlib import Path

from msgspec.structs import replace

from regreen.api.base import BaseWorkspace
from regreen.api.experts import Experts
from regreen.api.repairs import Repairs
from regreen.api.runs import Runs
from regreen_experts.core.job import Job
from regreen_experts.locator.described import Named
from regreen_experts.models import Model
from regreen_experts.pipelines.planning import plan
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.tasks import BUDGET_SECONDS, run_task
from regreen_experts.symbols import Symbol, SymbolIndex


class Tasks:
    def __init__(
        self, workspace: BaseWorkspace, experts: Experts, repairs: Repairs, runs: Runs
    ) -> None:
        self._workspace = workspace
        self._experts, self._repairs, self._runs = experts, repairs, runs

    def plan(self, job: Job, words: str, expert: str | None, at: Symbol | Path) -> Task:
        """What `run` would do. It may ask the model once, and runs no test."""
        return self._plan(job, self._model(), self._workspace.snapshot(), words, expert, at)[0]

    def run(
        self,
        job: Job,
        words: str,
        expert: str | None,
        at: Symbol | Path,
        budget: float | None = None,
    ) -> Repair:
        """`at` is the function that the task is for, or the folder where its paths start."""
        workspace, model = self._workspace, self._model()
        index, budget = workspace.snapshot(), budget or workspace.settings().budget
        basis = self._repairs.basis(index)
        with (
            self._runs.recording(job, words) as (recorded, recording),
            recorded.part(budget or BUDGET_SECONDS) as part,
        ):
            task, named = self._plan(part, model, index, words, expert, at)
            recording.pipeline = task.pipeline
            recording.place = (
                f"{at.file}::{at.name}" if isinstance(at, Symbol) else index.sources.relative(at)
            ) or ""
            repairer = self._repairs.repairer(model)
            repair = run_task(part, repairer, model, index, task, named, budget)
        repair = replace(repair, basis=basis)
        return self._runs.repaired(recording, index, repair, named_expert=bool(expert))

    def _model(self) -> Model | None:
        self._workspace.settings(ask=True)
        return self._workspace.model("repair")

    def _plan(
        self,
        job: Job,
        model: Model | None,
        index: SymbolIndex,
        words: str,
        expert: str | None,
        at: Symbol | Path,
    ) -> tuple[Task, Named]:
        registry = self._experts.registry
        return plan(
            job, registry, model, index, words, registry.get(expert) if expert else None, at
        )
