"""Takes the project from each snapshot to the next, and gives each its `Round`."""

import threading
from collections.abc import Callable, Collection

from regreen_experts.core.job import Job
from regreen_experts.pipelines.live.blame import Blame
from regreen_experts.pipelines.live.edits import Edits
from regreen_experts.pipelines.live.knowledge import Knowledge
from regreen_experts.pipelines.live.news import Listener
from regreen_experts.pipelines.live.round import Round
from regreen_experts.pipelines.live.showing import Showing
from regreen_experts.pipelines.repair import Repairer
from regreen_experts.pipelines.report import Location
from regreen_experts.runners.watcher import Watcher
from regreen_experts.symbols import SymbolIndex
from regreen_memory.masking import Gate


class Loop:
    def __init__(
        self, watcher: Watcher, repairer: Callable[[], Repairer], gate: Callable[[], Gate]
    ) -> None:
        self._watcher, self._repairer, self._gate = watcher, repairer, gate
        self._edits, self._blame = Edits(), Blame()
        self._environment: object = None
        self._untaken: dict[str, str] = {}
        """The changes that the watcher has not been told of."""
        self._round: Round | None = None
        self._closing: list[threading.Thread] = []

    def knowledge(self, index: SymbolIndex) -> Knowledge:
        """That of this snapshot: the same as before, unless something has changed."""
        return self._round_of(index).known

    def _round_of(self, index: SymbolIndex) -> Round:
        changed = self._edits.since_last(index.sources)
        before, self._environment = self._environment, self._watcher.environment(index)
        if before != self._environment:
            self.release()
            self._blame.forget()
        if changed:
            self.forget()
            self._untaken = changed | self._untaken
            # Logs and reports come and go all the time, and git ignores them.
            ignored = index.sources.entries.get
            self._blame.edited({f: own for f, own in changed.items() if not ignored(f)})
        if self._round is None:
            known, showing = Knowledge(index, self._repairer), Showing(self._watcher, self._gate)
            self._round = Round(known, self._watcher, self._blame, showing)
        return self._round

    def _taken(self, index: SymbolIndex, failing: Collection[str]) -> Round:
        current = self._round_of(index)
        changed, self._untaken = self._untaken, {}
        self._watcher.take(current.known.index, changed, failing)
        return current

    def follow(
        self, job: Job, index: SymbolIndex, failing: Collection[str], tell: Listener
    ) -> None:
        if self._round:
            self._round.known.interrupt()
        self._taken(index, failing).work(job, [*reversed(index.sources.buffers)], tell)

    def values(self, job: Job, index: SymbolIndex, location: Location, tell: Listener) -> None:
        failing = [failure.test for failure in location.failures]
        self._taken(index, failing).show_located(job, location, tell)

    def expect(self, job: Job, files: Collection[str]) -> None:
        self._watcher.get_ready(job, files)

    def forget(self) -> None:
        """The next mark need not wait until the last snapshot's processes have ended."""
        if self._round:
            thread = threading.Thread(target=self._round.known.close)
            thread.start()
            self._closing = [*filter(threading.Thread.is_alive, self._closing), thread]
        self._round = None

    def release(self) -> None:
        self.forget()
        self._watcher.release()
        while self._closing:
            self._closing.pop().join()
