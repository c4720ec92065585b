"""The facade's side for the flywheel."""

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

from regreen.api.base import BaseWorkspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.learning.flywheel.drafts import Draft
from regreen_experts.learning.flywheel.wheel import FEWEST_SUCCESSES, Flywheel
from regreen_experts.models import Model, Stage
from regreen_experts.pipelines.trajectories import Trajectories
from regreen_experts.pipelines.trajectory import Trajectory
from regreen_experts.registry import Expert, Registry
from regreen_experts.symbols import SymbolIndex

if TYPE_CHECKING:
    from regreen_experts.pipelines.repair import Repairer


class Growth:
    successes_needed = FEWEST_SUCCESSES

    def __init__(
        self, workspace: BaseWorkspace, registry: Registry, folder: Path, runs: Trajectories
    ) -> None:
        self._workspace, self._registry = workspace, registry
        self.wheel = Flywheel(folder, registry, runs, workspace.warn, workspace.secrets.gate)

    def is_on(self) -> bool:
        settings = self._workspace.settings()
        return settings.learn.flywheel and settings.memory.captures

    def successes(self) -> dict[str, int]:
        """How many runs of each kind count towards a new draft."""
        return {str(kind): len(runs) for kind, runs in self.wheel.successes().items()}

    def challengers(self) -> list[Expert]:
        experts = [draft.expert for draft in self.wheel.drafts() if draft.has_turn]
        return experts if experts and self.is_on() else []

    def saw(self, run: Trajectory, index: SymbolIndex, *, named_expert: bool) -> None:
        """A repair or a task has ended, which ran on `index`."""
        is_on = self.is_on()
        self.wheel.note(run, index if is_on and not named_expert else None)
        if is_on and run.diff:
            self.wheel.snapshots.keep(run.id, index)
        for draft in self.wheel.unannounced() if is_on else ():
            self._workspace.warn(
                f"The draft expert {draft.expert.name} awaits its backtest, which asks your model"
                " and runs tests. Start it with `regreen expert grow`."
            )

    def grow(self, job: Job, repairer: Callable[[Model], "Repairer"]) -> list[Draft]:
        """Draft what is due and run the backtests. Returns the drafts that moved, or still wait."""
        from regreen_experts.learning.flywheel.backtest import Backtest

        workspace, settings = self._workspace, self._workspace.settings(ask=True)
        if not self.is_on():
            raise RegreenError("No expert grows while `learn.flywheel` or memory is turned off.")
        settled = [draft.runs for draft in self.wheel.drafts() if draft.state != "waiting"]
        if self.wheel.due():
            self.wheel.draft(job, self._needed("distil"))
        incumbents = copy(self._registry)
        incumbents.challengers = tuple
        backtest = Backtest(incumbents, lambda: self._needed("repair"), repairer, settings.budget)
        self.wheel.backtest(job, backtest, workspace.root)
        return [draft for draft in self.wheel.drafts() if draft.runs not in settled]

    def _needed(self, stage: Stage) -> Model:
        from regreen_experts.pipelines.tasks import needed

        return needed(self._workspace.model(stage), "Growing an expert")
