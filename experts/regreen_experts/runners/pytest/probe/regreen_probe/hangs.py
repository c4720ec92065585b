"""The time limit of each test of a fresh run, which a hang need not wait out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from regreen_probe.endless import in_loops, stop_watching, watch_loops
from regreen_probe.failures import is_hang
from regreen_probe.limits import Timeout, clock, time_limit, while_computing
from regreen_probe.messages import Failure
from regreen_probe.places import project_file

_COMPUTING_SECONDS, _WATCHING_SECONDS = 0.5, 0.03
_LONGEST_PAUSE, _SHORTEST_PAUSE = 1.0, 0.1


class Hangs:
    """A test is ended early in a loop that is shown to be endless, or where another one hung."""

    def __init__(self, loop_seconds: float) -> None:
        """Unless `loop_seconds` is 0, any loop that computes for so long counts as endless."""
        self._loop_seconds = loop_seconds
        self._looping: dict[FrameType, float] = {}
        """Since when each call has been seen in a `while` loop."""
        self._places: dict[tuple[str, str], str] = {}
        """For a file and a function in it, the first test that hung there."""
        self._pause = _LONGEST_PAUSE
        """A call in such a place counts as hung if it lasts from one look to the next."""
        self._slowest = 0.0
        self._computing = _COMPUTING_SECONDS
        self._stack: list[FrameType] = []

    @contextmanager
    def limit(self, test: str, seconds: float) -> Iterator[None]:
        self._test, self._started, self._seconds = test, clock(), seconds
        self._looks = 0
        first = self._next_look(seconds) or seconds
        try:
            with (
                time_limit(first, reprieve=self._look),
                while_computing(self._computing, self._watch),
            ):
                yield
        finally:
            self._stack, self._looping = [], {}
            stop_watching()

    def learn(self, failure: Failure | None, seconds: float) -> None:
        """Take in the result of the test that has just ended."""
        if not (failure and is_hang(failure)):
            self._slowest = max(self._slowest, seconds)
            return
        self._pause = min(self._pause, max(_SHORTEST_PAUSE, seconds / 4))
        self._computing = _SHORTEST_PAUSE / 2
        if failure["exception"] == "MemoryError":
            for frame in failure["frames"][-1:]:
                self._places.setdefault((frame["file"], frame["function"]), self._test)

    def _next_look(self, left: float) -> float:
        """One comes just before the limit, to tell the call that hangs from those that it makes."""
        pause = self._pause + 2 * self._slowest if self._places else left
        return min(pause, left - _SHORTEST_PAUSE) if left > 1.5 * _SHORTEST_PAUSE else max(left, 0)

    def _look(self, frame: FrameType | None) -> float:
        before, self._stack = self._stack, []
        while frame is not None:
            if project_file(frame.f_code.co_filename):
                self._stack.append(frame)
            frame = frame.f_back
        codes = (frame.f_code for frame in self._stack if frame in before)
        place = next(((project_file(c.co_filename) or "", c.co_name) for c in codes), None)
        spent = clock() - self._started
        if (left := self._seconds - spent) <= 0:
            if place:
                self._places.setdefault(place, self._test)
            return 0
        if place and (first := self._places.get(place)):
            raise Timeout(f"The test was stopped in `{place[1]}`, where {first} had hung.")
        return self._next_look(left)

    def _watch(self, frame: FrameType | None) -> float:
        """Watching slows a test down, so it is brief, and ever rarer."""
        self._looks += 1
        if self._looks % 2 == 0:
            stop_watching()
            return self._computing * (2 if self._loop_seconds else self._looks)
        # The test may have mocked what this needs, or be near the limit of its stack.
        with suppress(Exception):
            watch_loops(frame)
            self._looping = {own: self._looping.get(own, clock()) for own in in_loops(frame)}
        for own, since in self._looping.items():
            if 0 < self._loop_seconds <= clock() - since:
                file, name = project_file(own.f_code.co_filename) or "", own.f_code.co_name
                self._places.setdefault((file, name), self._test)
                raise Timeout(
                    f"The test was stopped after {self._loop_seconds:g} s in a loop of `{name}`,"
                    " since the budget is short. Set `test_timeout` to wait longer."
                )
        return _WATCHING_SECONDS
