"""The one queue for long work, behind every front door."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from regreen_experts.core.events import Event, Subscriber, as_progress
from regreen_experts.core.job import Job
from regreen_experts.core.words import first_line

_Result = TypeVar("_Result")


class Work(Generic[_Result]):
    """One piece of work, which any thread may watch or cancel."""

    def __init__(
        self, task: Callable[[Job], _Result], *subscribers: Subscriber, yields: bool = False
    ) -> None:
        """Work that `yields` is cancelled by whatever is submitted after it."""
        self.yields = yields
        self.progress = "Waiting for earlier work to end"
        self.job = Job(self._report, *subscribers)
        self.future: Future[_Result] = Future()
        self._task = task
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def run(self) -> None:
        if self.future.set_running_or_notify_cancel():
            try:
                self.job.check()
                self.progress = "Starting"
                result = self._task(self.job)
                self.job.check()
                self.future.set_result(result)
            except BaseException as error:
                self.future.set_exception(error)

    def _report(self, event: Event) -> None:
        if step := as_progress(event):
            self.progress = f"{step.stage}: {first_line(step.message, 300)}"


class Worker:
    """Does one piece at a time, as two runs of a project's tests can disturb each other."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "regreen-worker")
        self._pending: set[Work[Any]] = set()
        self._closed = threading.Event()
        self._chore = Job()
        self._chores: threading.Thread | None = None

    def start(self, task: Callable[[Job], _Result], *subscribers: Subscriber) -> Work[_Result]:
        self.submit(work := Work(task, *subscribers))
        return work

    def submit(self, work: Work[Any]) -> None:
        for other in list(self._pending):
            if other.yields:
                other.job.cancel()
        self._pending.add(work)
        work.future.add_done_callback(lambda future: self._pending.discard(work))
        self._chore.cancel()
        try:
            self._pool.submit(work.run)
        except RuntimeError:  # It was closed.
            work.job.cancel()
            work.run()

    def when_idle(self, chore: Callable[[Job], None], seconds: float = 5) -> None:
        """Do a chore every few seconds until `close`. New work cancels it, and does not wait."""

        def repeat() -> None:
            while not self._closed.wait(seconds):
                self._chore = Job()
                if not (self._pending or self._closed.is_set()):
                    chore(self._chore)

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        self._chores = thread

    def close(self) -> None:
        """Cancel all work, and wait until its processes and copies are gone."""
        self._closed.set()
        # Work that has just ended may not have left `_pending` yet.
        unfinished = (work for work in list(self._pending) if not work.future.done())
        for job in [self._chore, *(work.job for work in unfinished)]:
            job.cancel()
        self._pool.shutdown()
        if self._chores:
            self._chores.join()
