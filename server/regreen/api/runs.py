"""The facade's side for trajectories. Trouble in keeping one never fails its run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from regreen.api.base import BaseWorkspace
from regreen.api.experts import Experts
from regreen.api.learning import Learning
from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.pipelines.recording import Recording, safe
from regreen_experts.pipelines.report import Repair
from regreen_experts.pipelines.trajectories import Trajectories
from regreen_experts.pipelines.trajectory import Decision, Trajectory
from regreen_experts.symbols import SymbolIndex


@dataclass
class Runs:
    _workspace: BaseWorkspace
    _experts: Experts
    _learning: Learning
    store: Trajectories

    def list(self, limit: int | None = None) -> list[Trajectory]:
        """Newest first."""
        return self.store.latest(limit)

    def get(self, id: str) -> Trajectory:
        return self.store.get(id)

    @contextmanager
    def recording(
        self, job: Job, words: str = "", tests: Sequence[str] = ()
    ) -> Iterator[tuple[Job, Recording]]:
        """The work goes on under the job that this gives. If it ends early, that is kept here."""
        recording = Recording(self._workspace.secrets.gate, words, tests)
        with job.part(heard_by=[recording.hear, job.emit]) as part:
            try:
                yield part, recording
            except (RegreenError, Cancelled) as error:
                with self._workspace.harmless("keep the run"):
                    self.store.put(recording.of_error(error))
                raise

    def keep(self, trajectory: Trajectory) -> None:
        with self._workspace.harmless("keep the run"):
            self.store.put(trajectory)
        with self._workspace.harmless("learn from the run"):
            self._learning.saw_run(trajectory)

    def repaired(
        self, recording: Recording, index: SymbolIndex, repair: Repair, *, named_expert: bool
    ) -> Repair:
        """Keep a repair or a task that ran on `index`, and give it its trajectory's id."""
        trajectory = recording.of_repair(repair)
        with self._workspace.harmless("update the experts' records"):
            self._experts.growth.saw(trajectory, index, named_expert=named_expert)
        self.keep(trajectory)
        others = tuple(replace(each, trajectory=trajectory.id) for each in repair.alternatives)
        return replace(repair, trajectory=trajectory.id, alternatives=others)

    def decided(self, repair: Repair, decision: Decision, reason: str = "") -> None:
        if repair.trajectory:
            with self._workspace.harmless("note your decision"):
                trajectory = self.get(repair.trajectory)
                reason = safe(reason, self._workspace.secrets.gate())
                trajectory = trajectory.decided(repair.side, decision, reason)
                self.store.put(trajectory)
                self._experts.growth.wheel.note(trajectory)
