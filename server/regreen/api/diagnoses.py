"""The facade's side for diagnoses. Its call blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

from regreen.api.base import BaseWorkspace
from regreen.api.experts import Experts
from regreen.api.notes import Notes
from regreen.api.repairs import Repairs
from regreen.api.runs import Runs
from regreen_experts.core.job import Job
from regreen_experts.pipelines.diagnose import Diagnoser, Diagnosis
from regreen_experts.pipelines.diagnosis.findings import Complaint
from regreen_experts.pipelines.report import Location


@dataclass
class Diagnoses:
    _workspace: BaseWorkspace
    _notes: Notes
    _experts: Experts
    _repairs: Repairs
    _runs: Runs

    def diagnose(
        self,
        job: Job,
        tests: Sequence[str] | None,
        complaint: Complaint | None = None,
        expert: str | None = None,
    ) -> tuple[Location | None, Diagnosis | None]:
        """With `tests` None, no test is run. If they pass, only a complaint is diagnosed."""
        workspace, complaint = self._workspace, complaint or Complaint()
        with self._runs.recording(job, complaint.words, tests or ()) as (job, recording):
            recording.pipeline = None
            budget, registry = workspace.settings(ask=True).budget, self._experts.registry
            named = registry.get(expert) if expert else None
            index = workspace.snapshot()
            location = None if tests is None else self._repairs.locate(job, tests, values=True)
            diagnosis = None
            if complaint.words or complaint.log or (location and location.failures):
                model, memory = workspace.model("diagnose"), self._notes.memory
                diagnoser = Diagnoser(memory, registry, model, workspace.warn, named, budget)
                diagnosis = diagnoser.diagnose(job, index, location, complaint)
        self._runs.keep(recording.of_diagnosis(diagnosis))
        return location, diagnosis
