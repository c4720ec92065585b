"""Lets a step of the live loop outlast its job by a moment, so that an action can take it over."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from regreen_experts.core.errors import Cancelled
from regreen_experts.core.events import Event
from regreen_experts.core.job import Job

T = TypeVar("T")

_GRACE_SECONDS = 0.6


class Steps:
    """One step runs at a time, on its own thread, and must store what it finds."""

    def __init__(self, may_linger: Callable[[], bool], clean_up: Callable[[], None]) -> None:
        """A cancelled step that may not linger is stopped at once, and followed by `clean_up`."""
        self._may_linger, self._clean_up = may_linger, clean_up
        self._job = Job()
        self._waiter: Job | None = None
        self._future: Future[Any] | None = None
        self._timer: threading.Timer | None = None

    def do(self, job: Job, step: Callable[[Job], T]) -> T:
        self.finish(job)
        own, future = Job(self._pass_on), Future[T]()

        def run() -> None:
            try:
                with own.heeded():
                    future.set_result(step(own))
            except BaseException as error:
                future.set_exception(error)

        self._job, self._future, self._waiter = own, future, job
        own.is_background = job.is_background
        threading.Thread(target=run, name="regreen-step", daemon=True).start()
        self.finish(job)
        return future.result()

    def finish(self, job: Job) -> None:
        """Wait for the step that is under way, if any. Its events go to this job from now on."""
        if self._timer:
            self._timer.cancel()
        if future := self._future:
            self._waiter, self._job.is_background = job, job.is_background
            woken = threading.Event()
            future.add_done_callback(lambda _: woken.set())
            try:
                with job.on_cancel(woken.set):
                    woken.wait()
            finally:
                self._waiter = None
            if not future.done():
                self._leave()
                raise Cancelled
            self._future = None
        job.check()

    def cancel(self) -> None:
        self._job.cancel()

    def stop(self) -> None:
        """Cancel the step, and wait until its processes are gone."""
        if self._timer:
            self._timer.cancel()
        self._job.cancel()
        if future := self._future:
            future.exception()
        self._future = None

    def _leave(self) -> None:
        if self._may_linger():
            self._timer = threading.Timer(_GRACE_SECONDS, self._job.cancel)
            self._timer.daemon = True
            self._timer.start()
        else:
            self.stop()
            self._clean_up()

    def _pass_on(self, event: Event) -> None:
        if waiter := self._waiter:
            waiter.emit(event)
