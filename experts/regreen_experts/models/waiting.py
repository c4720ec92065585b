"""Waits for a blocking source in a way that cancellation and time limits can always end."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from regreen_experts.core.job import Job

T = TypeVar("T")


def in_thread(
    job: Job, source: Callable[[Job], Iterable[T]], patience: Callable[[], float]
) -> Generator[T, None, None]:
    """The source's items. Raises TimeoutError when none comes in `patience()` seconds.

    The source runs in a thread, because nothing can interrupt a name look-up or a connect. Its
    own job is cancelled as soon as the caller stops listening, which hangs up on the server.
    """
    events: queue.SimpleQueue[tuple[T] | Exception | None] = queue.SimpleQueue()

    def work(part: Job) -> None:
        try:
            for item in source(part):
                events.put((item,))
            events.put(None)
        except Exception as error:
            events.put(error)

    job.check()
    with job.part() as part, job.on_cancel(lambda: events.put(None)):
        threading.Thread(target=work, args=(part,), name="regreen-model", daemon=True).start()
        try:
            while (seconds := min(patience(), job.remaining, threading.TIMEOUT_MAX)) > 0:
                try:
                    event = events.get(timeout=seconds)
                except queue.Empty:
                    break
                job.check()
                if event is None:
                    return
                if isinstance(event, Exception):
                    raise event
                yield event[0]
            raise TimeoutError
        finally:
            part.cancel()
