"""How long tests take: the limits for each, and whether a suite is too slow to wait for."""

import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import msgspec

from regreen_experts.evidence.results import TIMEOUT, Failure, Run, function_id
from regreen_experts.runners.session import SLOW_SECONDS

if TYPE_CHECKING:
    from regreen_probe import messages

# What a test that has never ended is taken to need once it does.
_GUESS_SECONDS = 0.04
# What a test may take after the line at which it used to fail.
_REST_SECONDS = 10.0
_LEAST_CHANGED_SECONDS = 5.0
_RETRY_FACTOR = 3
_LEAST_SAMPLE_SECONDS = 1.0
# A few slow tests at the beginning should not make a quick suite count as slow.
_MARGIN = 2


class Timings:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self.rest_seconds = min(timeout, _REST_SECONDS)
        self.start_seconds = 0.0
        """What the first run took."""
        self.head_start = 0.0
        """What the first test in a process may take more, to import and to fill caches."""
        self._shared_seconds = 0.0
        self.seconds: dict[str, float] = {}
        self.hung: set[str] = set()
        self._failures: dict[str, Failure] = {}

    def learn(self, run: Run, shared_seconds: float, *, patched: bool) -> None:
        """`shared_seconds` is the most that a test spent on fixtures that serve others too."""
        self.start_seconds = self.start_seconds or run.seconds
        if not patched:
            self._shared_seconds = max(self._shared_seconds, shared_seconds)
            self._failures |= {failure.test: failure for failure in run.failures}
            self.hung |= {f.test for f in run.failures if f.exception in (TIMEOUT, "MemoryError")}
        for test, seconds in run.durations.items():
            if run.outcomes[test] == "passed" or not (patched or test in self.hung):
                self.seconds[test] = seconds

    def learn_mended(self, tests: Sequence[str], seconds: float) -> None:
        """These passed together in this time, which is all that is known of those that hung."""
        for test in self.hung.intersection(tests):
            self.seconds[test] = max(seconds, self.seconds.get(test, 0))

    def with_one_hang(self, tests: Sequence[str]) -> list[str]:
        """Of the cases of a test function that hang, the first shows the loop for all."""
        firsts = {function_id(test): test for test in reversed(tests) if test in self.hung}
        return [t for t in tests if t not in self.hung or firsts[function_id(t)] == t]

    def for_hung_tests(self) -> dict[str, float]:
        """A test that hung once need not take the whole limit to show that it still does."""
        return {test: min(self._timeout, 1 + 5 * self.of(test)) for test in self.hung}

    def for_changed_source(self) -> dict[str, float]:
        """Limits for the tests that have passed. Any may be the first to import what is slow."""
        least = _LEAST_CHANGED_SECONDS + 2 * max(self.seconds.values(), default=0)
        passed = self.seconds.keys() - self._failures.keys()
        return {test: min(self._timeout, least + 10 * self.seconds[test]) for test in passed}

    def warm_limits(
        self, tests: Sequence[str], *, traced: bool = False, retry: bool = False
    ) -> dict[str, tuple[float, float]]:
        """Each test's limits on wall-clock time and on CPU time."""
        limits = {}
        for test in tests:
            # Any test may be the first to need such a fixture.
            cpu = 0.04 + 5 * self.of(test) + 2 * self._shared_seconds
            if traced and test not in self.hung:
                cpu = 2 + 6 * cpu
            wall = (1 + 2 * cpu) * (_RETRY_FACTOR if retry else 1)
            limits[test] = (min(self._timeout, wall), cpu)
        return limits

    def failed_at(self, tests: Sequence[str]) -> "dict[str, messages.FailedAt]":
        """Where each test failed, which is as far as it was timed."""
        places: dict[str, messages.FailedAt] = {}
        for test in self._failures.keys() & tests:
            failure = self._failures[test]
            is_timed = failure.frames and test not in self.hung
            frame = msgspec.to_builtins(failure.frames[0]) if is_timed else None
            places[test] = {"phase": failure.phase, "frame": frame, "patience": self.rest_seconds}
        return places

    def of(self, test: str) -> float:
        return self.seconds.get(test, _GUESS_SECONDS)


class TooSlow(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        """About what the whole run would take."""


class Forecast:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._count = 0
        self._sum = self._slowest = 0.0

    def check(self, seconds: float, waiting: Collection[str]) -> None:
        """Take in one test's time, and raise `TooSlow` if the waiting tests will take too long."""
        self._count += 1
        self._sum += seconds
        self._slowest = max(self._slowest, seconds)
        usual = self._sum - self._slowest
        rest = len(waiting) * usual / max(self._count - 1, 1)
        spent = time.monotonic() - self._started
        is_sure = usual > _LEAST_SAMPLE_SECONDS and rest > _MARGIN * SLOW_SECONDS
        if is_sure or (spent > SLOW_SECONDS and rest > SLOW_SECONDS / 2):
            raise TooSlow(spent + rest)
