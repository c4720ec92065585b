"""Wires the sides of a workspace together."""

from functools import cached_property
from typing import TYPE_CHECKING

from regreen.api.base import BaseWorkspace
from regreen.api.notes import Notes
from regreen.api.testing import Testing
from regreen.folders import project_folder
from regreen_experts.core.job import Job

if TYPE_CHECKING:
    from regreen.api.experts import Experts
    from regreen.api.learning import Learning
    from regreen.api.live import Live
    from regreen.api.repairs import Repairs
    from regreen.api.runs import Runs
    from regreen.api.upkeep import Upkeep
    from regreen_experts.learning.flywheel.drafts import Draft
    from regreen_experts.pipelines.trajectories import Trajectories


class Workspace(BaseWorkspace):
    """One project. Making it runs nothing and reads nothing. Each side uses those above it."""

    @cached_property
    def notes(self) -> Notes:
        return Notes(self)

    @cached_property
    def testing(self) -> Testing:
        return Testing(self)

    @cached_property
    def experts(self) -> "Experts":
        from regreen.api.experts import Experts

        return Experts(self, self._trajectories)

    @cached_property
    def learning(self) -> "Learning":
        from regreen.api.learning import Learning

        return Learning(self, self.notes, self.experts, self._trajectories)

    @cached_property
    def runs(self) -> "Runs":
        from regreen.api.runs import Runs

        return Runs(self, self.experts, self.learning, self._trajectories)

    @cached_property
    def upkeep(self) -> "Upkeep":
        from regreen.api.upkeep import Upkeep

        return Upkeep(self, self.notes)

    @cached_property
    def repairs(self) -> "Repairs":
        from regreen.api.repairs import Repairs

        sides = self.notes, self.testing, self.experts, self.learning, self.runs
        return Repairs(self, *sides, self.live.knowledge if self.stays_open else None)

    @cached_property
    def live(self) -> "Live":
        from regreen.api.live import Live

        return Live(self, self.testing, lambda runner: self.repairs.repairer(None, runner=runner))

    def grow_experts(self, job: Job) -> list["Draft"]:
        return self.experts.growth.grow(job, self.repairs.repairer)

    @cached_property
    def _trajectories(self) -> "Trajectories":
        from regreen_experts.pipelines.trajectories import Trajectories

        return Trajectories(project_folder(self.root) / "runs", self.warn)
