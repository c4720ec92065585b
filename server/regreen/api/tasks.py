"""The facade's side for tasks in words. Its calls block."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from regreen.api.base import BaseWorkspace
from regreen.api.experts import Experts
from regreen.api.repairs import Repairs
from regreen.api.runs import Runs
from regreen_experts.core.job import Job
from regreen_experts.models import Model
from regreen_experts.pipelines.planning import plan
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.tasks import BUDGET_SECONDS, run_task
from regreen_experts.registry import Expert
from regreen_experts.symbols import Symbol


@dataclass
class Tasks:
    _workspace: BaseWorkspace
    _experts: Experts
    _repairs: Repairs
    _runs: Runs

    def plan(self, job: Job, words: str, expert: str | None, at: Symbol | Path) -> Task:
        """What `run` would do. It may ask the model once, and runs no test."""
        model, index = self._model(), self._workspace.snapshot()
        return plan(job, self._experts.registry, model, index, words, self._named(expert), at)[0]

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
        basis, registry = self._repairs.basis(index), self._experts.registry
        with (
            self._runs.recording(job, words) as (recorded, recording),
            recorded.part(budget or BUDGET_SECONDS) as part,
        ):
            task, named = plan(part, registry, model, index, words, self._named(expert), at)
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

    def _named(self, expert: str | None) -> Expert | None:
        return self._experts.get(expert) if expert else None
