"""Plans and does a task in words. The calls block."""

from pathlib import Path

from msgspec.structs import replace

from regreen.api.workspace import Workspace
from regreen_experts.core.job import Job
from regreen_experts.pipelines.planning import plan
from regreen_experts.pipelines.report import Repair, Task
from regreen_experts.pipelines.tasks import BUDGET_SECONDS, run_task
from regreen_experts.symbols import Symbol


def plan_task(workspace: Workspace, job: Job, words: str, at: Symbol | Path) -> Task:
    """What `do_task` would do. It may ask the model once, and runs no test."""
    workspace.settings(ask=True)
    model, index = workspace.model("repair"), workspace.snapshot()
    return plan(job, workspace.experts.registry, model, index, words, None, at)[0]


def do_task(
    workspace: Workspace,
    job: Job,
    words: str,
    expert: str | None,
    at: Symbol | Path,
    budget: float | None = None,
) -> Repair:
    """`at` is the function that the task is for, or the folder where its paths start."""
    settings, model = workspace.settings(ask=True), workspace.model("repair")
    index, budget = workspace.snapshot(), budget or settings.budget
    basis, registry = workspace.repairs.basis(index), workspace.experts.registry
    with (
        workspace.runs.recording(job, words) as (recorded, recording),
        recorded.part(budget or BUDGET_SECONDS) as part,
    ):
        chosen = registry.get(expert) if expert else None
        task, named = plan(part, registry, model, index, words, chosen, at)
        recording.pipeline = task.pipeline
        recording.place = (
            f"{at.file}::{at.name}" if isinstance(at, Symbol) else index.sources.relative(at)
        ) or ""
        repairer = workspace.repairs.repairer(model)
        repair = run_task(part, repairer, model, index, task, named, budget)
    repair = replace(repair, basis=basis)
    return workspace.runs.repaired(recording, index, repair, named_expert=bool(expert))
