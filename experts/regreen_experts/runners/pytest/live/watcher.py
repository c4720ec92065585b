"""Python's `Watcher`."""

from collections.abc import Collection, Sequence

from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Shown
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.runners.watcher import Tell
from regreen_experts.symbols import SymbolIndex


class PytestWatcher:
    def __init__(self, permissions: Permissions, shelf: Shelf) -> None:
        self._permissions, self._shelf = permissions, shelf

    def environment(self, index: SymbolIndex) -> object:
        return None

    def take(self, index: SymbolIndex, changed: Collection[str], failing: Collection[str]) -> None:
        pass

    def run_due(self, job: Job, tell: Tell) -> bool:
        return False

    def values(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        return None

    def run_rest(self, job: Job, tell: Tell) -> None:
        pass

    def get_ready(self, job: Job, files: Collection[str]) -> None:
        pass

    def release(self) -> None:
        pass
