"""The events, the cancellation and the time budget of one piece of long work."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from regreen_experts.core.errors import Cancelled
from regreen_experts.core.events import Event, Progress, Subscriber

_heeded: ContextVar["Job | None"] = ContextVar("heeded", default=None)


def check_heeded() -> None:
    """For what long computations call often, and with no job at hand: see `Job.heeded`."""
    if job := _heeded.get():
        job.check()


class Job:
    """Shared by the thread that works and the one that may cancel it."""

    def __init__(self, *subscribers: Subscriber) -> None:
        self._subscribers = subscribers
        self.is_background = False
        """Whether nobody waits for it, so that its processes give way to all others."""
        self._deadline = math.inf
        self._cancelled = threading.Event()
        self._stoppers: list[Callable[[], None]] = []

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def remaining(self) -> float:
        """Seconds left of the budget. Work that runs out of it returns its best so far."""
        return max(0.0, self._deadline - time.monotonic())

    def emit(self, event: Event) -> None:
        for subscriber in self._subscribers:
            subscriber(event)

    def report(self, stage: str, message: str) -> None:
        self.emit(Progress(stage, message))

    def cancel(self) -> None:
        """Stop the work and its processes. Any thread may call this."""
        self._cancelled.set()
        for stop in list(self._stoppers):
            stop()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()

    @contextmanager
    def on_cancel(self, stop: Callable[[], None]) -> Iterator[None]:
        """Have `cancel` call `stop` to interrupt the blocking call inside this block."""
        self._stoppers.append(stop)
        try:
            if self.cancelled:
                stop()
            yield
        finally:
            self._stoppers.remove(stop)

    @contextmanager
    def part(
        self, seconds: float = math.inf, *, heard_by: Sequence[Subscriber] = ()
    ) -> Iterator["Job"]:
        """A job that ends with this one, has at most `seconds`, and can be cancelled alone.

        Its events go to this job's subscribers, or only to `heard_by` if that is given."""
        part = Job(*heard_by or self._subscribers)
        part.is_background = self.is_background
        part._deadline = min(self._deadline, time.monotonic() + seconds)
        with self.on_cancel(part.cancel):
            yield part

    @contextmanager
    def heeded(self) -> Iterator[None]:
        """In this block, a cancel also ends the reading and parsing of a large project."""
        token = _heeded.set(self)
        try:
            yield
        finally:
            _heeded.reset(token)

    @contextmanager
    def background(self) -> Iterator["Job"]:
        with self.part() as part:
            part.is_background = True
            yield part

    @contextmanager
    def detached(self) -> Iterator["Job"]:
        """A job that is cancelled with this one, but does not share its budget."""
        job = Job(*self._subscribers)
        job.is_background = self.is_background
        with self.on_cancel(job.cancel):
            yield job
