"""Time limits for tests, from how long each has taken."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from regreen_experts.evidence.results import TIMEOUT, Failure, Run

if TYPE_CHECKING:
    from regreen_probe import messages

# What a test that has never ended is taken to need once it does.
_GUESS_SECONDS = 0.04
# What a test may take after the line at which it used to fail.
_REST_SECONDS = 10.0
_RETRY_FACTOR = 3


class Timings:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self.rest_seconds = min(timeout, _REST_SECONDS)
        self.start_seconds = 0.0
        """What the first run took."""
        self.head_start = 0.0
        """What the first test in a process may take more, to import and to fill caches."""
        self._shared_seconds = 0.0
        self._seconds: dict[str, float] = {}
        self._hung: set[str] = set()
        self._failures: dict[str, Failure] = {}

    def learn(self, run: Run, shared_seconds: float, *, patched: bool) -> None:
        """`shared_seconds` is the most that a test spent on fixtures that serve others too."""
        self.start_seconds = self.start_seconds or run.seconds
        if not patched:
            self._shared_seconds = max(self._shared_seconds, shared_seconds)
            self._failures |= {failure.test: failure for failure in run.failures}
            self._hung |= {f.test for f in run.failures if f.exception in (TIMEOUT, "MemoryError")}
        for test, seconds in run.durations.items():
            if run.outcomes[test] == "passed" or not (patched or test in self._hung):
                self._seconds[test] = seconds

    def learn_traced(self, seconds: Mapping[str, float]) -> None:
        self._seconds = {**seconds, **self._seconds}

    def learn_cold_start(self, seconds: float) -> None:
        self.head_start = max(self.head_start, 2 * seconds)

    def knows(self, test: str) -> bool:
        return test in self._seconds

    def for_hung_tests(self) -> dict[str, float]:
        """A test that hung once need not take the whole limit to show that it still does."""
        return {test: min(self._timeout, 1 + 5 * self._of(test)) for test in self._hung}

    def warm_limits(
        self, tests: Sequence[str], *, traced: bool = False, retry: bool = False
    ) -> dict[str, tuple[float, float]]:
        """Each test's limits on wall-clock time and on CPU time."""
        limits = {}
        for test in tests:
            # Any test may be the first to need such a fixture.
            cpu = 0.04 + 5 * self._of(test) + 2 * self._shared_seconds
            if traced and test not in self._hung:
                cpu = 2 + 6 * cpu
            wall = (1 + 2 * cpu) * (_RETRY_FACTOR if retry else 1)
            limits[test] = (min(self._timeout, wall), cpu)
        return limits

    def seconds(self, tests: Sequence[str]) -> float:
        return sum(map(self._of, tests))

    def hangs(self, test: str) -> bool:
        return test in self._hung

    def failed_at(self, tests: Sequence[str]) -> "dict[str, messages.FailedAt]":
        """Where each test failed, which is as far as it was timed."""
        places: dict[str, messages.FailedAt] = {}
        for test in self._failures.keys() & tests:
            failure = self._failures[test]
            is_timed = failure.frames and test not in self._hung
            frame = msgspec.to_builtins(failure.frames[0]) if is_timed else None
            places[test] = {"phase": failure.phase, "frame": frame, "patience": self.rest_seconds}
        return places

    def _of(self, test: str) -> float:
        return self._seconds.get(test, _GUESS_SECONDS)
