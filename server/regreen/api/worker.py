"""Long work for a server that must go on answering meanwhile."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from regreen_experts.core.events import Event, as_progress
from regreen_experts.core.job import Job
from regreen_experts.core.words import first_line

_Result = TypeVar("_Result")


class Work(Generic[_Result]):
    """One piece of work, which any thread may watch or cancel."""

    def __init__(self, pool: ThreadPoolExecutor, task: Callable[[Job], _Result]) -> None:
        self.progress = "Waiting for earlier work to end"
        self.job = Job(self._report)
        self._started = time.monotonic()
        self.future: Future[_Result] = pool.submit(self._do, task)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def _do(self, task: Callable[[Job], _Result]) -> _Result:
        self.job.check()
        self.progress = "Starting"
        result = task(self.job)
        self.job.check()
        return result

    def _report(self, event: Event) -> None:
        if step := as_progress(event):
            self.progress = f"{step.stage}: {first_line(step.message, 300)}"


class Worker:
    """Does one piece at a time, as two runs of a project's tests can disturb each other."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "regreen-worker")
        self._jobs: set[Job] = set()

    def start(self, task: Callable[[Job], _Result]) -> Work[_Result]:
        work = Work(self._pool, task)
        self._jobs.add(work.job)
        work.future.add_done_callback(lambda future: self._jobs.discard(work.job))
        return work

    def stop(self) -> None:
        """Cancel all work, and wait until its processes and copies are gone."""
        for job in list(self._jobs):
            job.cancel()
        self._pool.shutdown()
