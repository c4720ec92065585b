"""Finds the cause of failing tests or of a complaint. The call blocks."""

from collections.abc import Sequence

from regreen.api.workspace import Workspace
from regreen_experts.core.job import Job
from regreen_experts.pipelines.diagnose import Diagnoser, Diagnosis
from regreen_experts.pipelines.diagnosis.findings import Complaint
from regreen_experts.pipelines.report import Location


def diagnose(
    workspace: Workspace,
    job: Job,
    tests: Sequence[str] | None,
    complaint: Complaint | None = None,
    expert: str | None = None,
) -> tuple[Location | None, Diagnosis | None]:
    """With `tests` None, no test is run. If they pass, only a complaint is diagnosed."""
    complaint = complaint or Complaint()
    with workspace.runs.recording(job, complaint.words, tests or ()) as (job, recording):
        recording.pipeline = None
        budget, registry = workspace.settings(ask=True).budget, workspace.experts.registry
        named = registry.get(expert) if expert else None
        index = workspace.snapshot()
        location = None if tests is None else workspace.repairs.locate(job, tests, values=True)
        diagnosis = None
        if complaint.words or complaint.log or (location and location.failures):
            model, memory = workspace.model("diagnose"), workspace.notes.memory
            diagnoser = Diagnoser(memory, registry, model, workspace.warn, named, budget)
            diagnosis = diagnoser.diagnose(job, index, location, complaint)
    workspace.runs.keep(recording.of_diagnosis(diagnosis))
    return location, diagnosis
