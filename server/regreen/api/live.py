"""The facade's side for the warm session, which lasts from one action or save to the next."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from regreen.api.base import BaseWorkspace
from regreen.api.codebase import Codebase
from regreen.api.testing import Testing
from regreen_experts.core.job import Job
from regreen_experts.pipelines.live.knowledge import Knowledge
from regreen_experts.pipelines.live.loop import Loop
from regreen_experts.pipelines.live.news import Listener
from regreen_experts.pipelines.report import Location
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.symbols import SymbolIndex

if TYPE_CHECKING:
    from collections.abc import Callable

    from regreen_experts.pipelines.repair import Repairer
    from regreen_experts.runners.session import Runner


class Live:
    """For a front door that stays open, and closes this at its end. Its calls block."""

    idle_seconds = 300.0
    """After so long without work, it ends its processes and removes its copies."""

    def __init__(
        self, workspace: BaseWorkspace, testing: Testing, repairer: "Callable[[Runner], Repairer]"
    ) -> None:
        self._workspace, self._testing, self._repairer = workspace, testing, repairer
        self._shelf = Shelf()
        self._loop: Loop | None = None
        self._settings: object = None
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None

    def follow(
        self, job: Job, codebase: Codebase, failing: Collection[str], tell: Listener
    ) -> None:
        """Test a snapshot and `tell` what is found, until all is known or the job is cancelled.

        `failing` are the tests that the user now sees as red. If nothing has changed since the
        last call, this tells what that one found, and carries on where it stopped.
        """
        with self._working() as loop:
            loop.follow(job, codebase.index, failing, tell)

    def values(self, job: Job, codebase: Codebase, location: Location, tell: Listener) -> None:
        """Tell the values of failures that an action has found in this snapshot."""
        with self._working() as loop:
            loop.values(job, codebase.index, location, tell)

    def expect(self, job: Job, files: Collection[str]) -> None:
        """The user is typing in these files, so get ready for a save. No test runs."""
        with self._working() as loop:
            loop.expect(job, files)

    @contextmanager
    def knowledge(self, index: SymbolIndex) -> Iterator[Knowledge]:
        """What is known of a snapshot, for an action to start from."""
        with self._working() as loop:
            yield loop.knowledge(index)

    def forget(self) -> None:
        """Have the next run be a new one: the user has asked for it, or knows better."""
        with self._lock:
            if self._loop:
                self._loop.forget()

    def close(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._loop:
                self._loop.release()
            self._shelf.close()

    @contextmanager
    def _working(self) -> Iterator[Loop]:
        with self._lock:
            settings = self._workspace.settings().runner
            if self._loop is None or settings != self._settings:
                self.close()
                watcher = self._runner().watcher()
                gate = self._workspace.secrets.gate
                self._loop = Loop(watcher, lambda: self._repairer(self._runner()), gate)
                self._settings = settings
            if self._timer:
                self._timer.cancel()
            try:
                yield self._loop
            finally:
                self._timer = threading.Timer(self.idle_seconds, self.close)
                self._timer.daemon = True
                self._timer.start()

    def _runner(self) -> "Runner":
        return self._testing.runner(ask=False, shelf=self._shelf)
