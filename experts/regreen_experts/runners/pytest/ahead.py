"""Fresh runs that start before they are asked for, beside other work."""

import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Run

_Key = tuple[frozenset[str], Patch | None]
_RECENT_SECONDS = 5.0
"""A run of the user's own code tells how things stand now, so an old one is not given out."""


class RunsAhead:
    """Each is given out once, so to ask twice is still to run twice."""

    def __init__(
        self,
        run: Callable[[Job, Sequence[str], Patch | None], Run],
        cores: int,
        hung: Collection[str],
    ) -> None:
        """`hung` grows to hold the tests that hang on the user's code, which is then no news."""
        self._hung = hung
        self._run = run
        self._threads = ThreadPoolExecutor(max(2, cores - 1), "regreen-ahead")
        self._begun: dict[_Key, tuple[Job, Future[tuple[Run, float]], Collection[str]]] = {}

    def start(self, job: Job, tests: Sequence[str], patch: Patch | None) -> None:
        def run() -> tuple[Run, float]:
            with job.on_cancel(own.cancel):
                return self._run(own, tests, patch), time.monotonic()

        own, key = Job(), (frozenset(tests), patch)
        own.is_background = job.is_background
        if key not in self._begun:
            self._begun[key] = own, self._threads.submit(run), () if patch else (*self._hung,)

    def take(self, job: Job, tests: Sequence[str], patch: Patch | None) -> Run | None:
        """None if it was not begun, is too old, or may have suffered from its company."""
        if not (begun := self._begun.pop((frozenset(tests), patch), None)):
            # Whoever asks has moved on to other code.
            if patch is not None and all(own != patch for _, own in list(self._begun)):
                self._drop(keeping=(frozenset(), None))
            return None
        own, future, known = begun
        with job.on_cancel(own.cancel), suppress(Cancelled, RegreenError):
            run, ended = future.result()
            is_current = patch is not None or time.monotonic() - ended < _RECENT_SECONDS
            hung = {failure.test for failure in run.failures if failure.hung}
            if is_current and run.complete and hung.issubset(known):
                return run
        job.check()
        return None

    def _drop(self, keeping: _Key | None = None) -> None:
        for key in list(self._begun):
            if key != keeping and (begun := self._begun.pop(key, None)):
                begun[0].cancel()

    def close(self) -> None:
        self._drop()
        self._threads.shutdown(cancel_futures=True)
