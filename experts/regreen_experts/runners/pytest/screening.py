"""Spreads trials over the warm workers, and over fresh processes where a swap won't do."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import get_args

from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Screened
from regreen_experts.runners.pytest.isolation import Isolation
from regreen_experts.runners.session import Trial

Results = list[tuple[Trial, Screened | None]]
"""None for a trial that turned out to need a fresh process."""

_BATCH_SECONDS = 0.25
_OVERHEAD_SECONDS = 0.005
_MOST_WAITING = 2000


class Schedule:
    """Trials that need a process to themselves cost up to 300 times more than the others, so
    while several kinds are waiting each kind gets an equal share of the time."""

    def __init__(
        self,
        threads: ThreadPoolExecutor,
        width: int,
        isolation_of: Callable[[Trial], Isolation],
        run: Callable[[Isolation, list[Trial]], Results],
        seconds: float,
    ) -> None:
        """`seconds` is about what one trial takes."""
        self._threads = threads
        self._width = width
        self._isolation_of = isolation_of
        self._run = run
        self._waiting: dict[Isolation, deque[Trial]] = {own: deque() for own in get_args(Isolation)}
        self._spent = dict.fromkeys(self._waiting, 0.0)
        self._batch = max(1, int(_BATCH_SECONDS / (seconds + _OVERHEAD_SECONDS)))

    def results(
        self, job: Job, trials: Iterable[Trial]
    ) -> Generator[tuple[Trial, Screened], None, None]:
        source = iter(trials)
        running: deque[Future[Results]] = deque()
        try:
            while True:
                while job.remaining and len(running) <= self._width and self._refill(source):
                    running.append(self._threads.submit(self._timed, *self._next_batch()))
                if not running:
                    return
                for trial, screened in running.popleft().result():
                    if screened is None:
                        self._waiting["fresh"].append(trial)
                    else:
                        yield trial, screened
                job.check()
        finally:
            for future in running:
                future.cancel()

    def _refill(self, source: Iterator[Trial]) -> bool:
        """Draw enough trials for a batch, and tell whether any is waiting."""
        for _ in range(self._batch - len(self._waiting["shared"])):
            if sum(map(len, self._waiting.values())) >= _MOST_WAITING:
                break
            if (trial := next(source, None)) is None:
                break
            self._waiting[self._isolation_of(trial)].append(trial)
        return any(self._waiting.values())

    def _next_batch(self) -> tuple[Isolation, list[Trial]]:
        isolation = min(filter(self._waiting.get, self._waiting), key=self._spent.__getitem__)
        waiting = self._waiting[isolation]
        size = {"shared": self._batch, "alone": min(8, self._batch), "fresh": 1}[isolation]
        self._spent[isolation] += _BATCH_SECONDS
        return isolation, [waiting.popleft() for _ in range(min(size, len(waiting)))]

    def _timed(self, isolation: Isolation, batch: list[Trial]) -> Results:
        started = time.monotonic()
        results = self._run(isolation, batch)
        seconds = time.monotonic() - started
        self._spent[isolation] += seconds - _BATCH_SECONDS
        if isolation == "shared" and len(batch) >= self._batch // 2:
            fitting = int(len(batch) * _BATCH_SECONDS / max(seconds, 0.001))
            self._batch = max(1, self._batch // 2, min(fitting, 2 * self._batch, 400))
        return results
