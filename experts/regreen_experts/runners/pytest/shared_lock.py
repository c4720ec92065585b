"""A lock that many test processes can hold together, or one alone."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from regreen_experts.core.job import Job

_POLL_SECONDS = 0.1


class SharedLock:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._lone = 0
        """Those that run alone or wait to. No other starts before they are done."""

    @contextmanager
    def hold(self, job: Job, *, alone: bool) -> Iterator[None]:
        running = 0
        with self._changed:
            self._lone += alone
        try:
            with self._changed:
                self._wait(job, lambda: not (self._running if alone else self._lone))
                running = 1
                self._running += 1
            yield
        finally:
            with self._changed:
                self._running -= running
                self._lone -= alone
                self._changed.notify_all()

    def _wait(self, job: Job, is_free: Callable[[], bool]) -> None:
        while not self._changed.wait_for(is_free, _POLL_SECONDS):
            job.check()
        job.check()
