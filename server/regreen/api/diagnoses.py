"""The facade's side for diagnoses. Its call blocks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from regreen_experts.core.job import Job
from regreen_experts.pipelines.diagnose import Diagnoser, Diagnosis
from regreen_experts.pipelines.diagnosis.findings import Complaint
from regreen_experts.pipelines.report import Location

if TYPE_CHECKING:
    from regreen.api import Workspace


class Diagnoses:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def diagnose(
        self,
        job: Job,
        tests: Sequence[str] | None,
        complaint: Complaint | None = None,
        expert: str | None = None,
    ) -> tuple[Location | None, Diagnosis | None]:
        """With `tests` None, no test is run. If they pass, only a complaint is diagnosed."""
        runs, complaint = self._workspace.runs, complaint or Complaint()
        with runs.recording(job, complaint.words, tests or ()) as (recorded, recording):
            recording.pipeline = None
            location, diagnosis = self._diagnose(recorded, tests, complaint, expert)
        runs.keep(recording.of_diagnosis(diagnosis))
        return location, diagnosis

    def _diagnose(
        self, job: Job, tests: Sequence[str] | None, complaint: Complaint, expert: str | None
    ) -> tuple[Location | None, Diagnosis | None]:
        workspace = self._workspace
        settings, registry = workspace.settings(ask=True), workspace.experts.registry
        named = registry.get(expert) if expert else None
        index = workspace.snapshot()
        location = None if tests is None else workspace.repairs.locate(job, tests, values=True)
        if not (complaint.words or complaint.log or (location and location.failures)):
            return location, None
        model = workspace.model("diagnose")
        memory = workspace.notes.memory
        diagnoser = Diagnoser(memory, registry, model, workspace.warn, named, settings.budget)
        return location, diagnoser.diagnose(job, index, location, complaint)
