"""The facade's side for tasks in words. Its calls block."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.locator.described import Named
from regreen_experts.models import Model
from regreen_experts.pipelines.planning import plan
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.tasks import BUDGET_SECONDS, run_task
from regreen_experts.symbols import Symbol, SymbolIndex

if TYPE_CHECKING:
    from regreen.api import Workspace


class Tasks:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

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
        basis = workspace.repairs.basis(index)
        with (
            workspace.runs.recording(job, words) as (recorded, recording),
            recorded.part(budget or BUDGET_SECONDS) as part,
        ):
            task, named = self._plan(part, model, index, words, expert, at)
            recording.pipeline = task.pipeline
            recording.place = (
                f"{at.file}::{at.name}" if isinstance(at, Symbol) else index.sources.relative(at)
            ) or ""
            repairer = workspace.repairs.repairer(model)
            repair = run_task(part, repairer, model, index, task, named, budget)
        repair = replace(repair, basis=basis)
        return workspace.runs.repaired(recording, index, repair, named_expert=bool(expert))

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
        registry = self._workspace.experts.registry
        return plan(
            job, registry, model, index, words, registry.get(expert) if expert else None, at
        )
