"""Limits that a test process sets on itself. Regreen kills it from outside if they don't hold."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Optional

Reprieve = Callable[[Optional[FrameType]], float]
"""Asked when time is up, with the running frame: how many seconds more it may have."""


class Timeout(BaseException):
    """Not an `Exception`, so that the code under test does not swallow it."""


class Clock:
    """Time that tests are charged for. An object, because freezegun searches modules for clocks."""

    def __init__(self) -> None:
        self._now, self.cpu = time.perf_counter, time.process_time
        self.paused_seconds = 0.0
        self.is_paused = False
        self.interrupted = False
        """Whether Regreen has asked this process to stop."""
        self.expects_test = False
        """Whether a test is due, and has not started in this process."""
        self.stalled = False
        """Whether the last time-out was one of waiting, and not of computing."""

    def __call__(self) -> float:
        return self._now() - self.paused_seconds


clock = Clock()


def heed_interrupts() -> None:
    def stop(number: int, frame: FrameType | None) -> None:
        # A second one would break into the clean-up.
        if not clock.interrupted:
            clock.interrupted = True
            raise KeyboardInterrupt

    signal.signal(getattr(signal, "SIGBREAK", signal.SIGINT), stop)


@contextmanager
def paused() -> Iterator[None]:
    """The time limit of the running test does not count this block."""
    started, clock.is_paused = clock(), True
    try:
        with _timers_stopped():
            yield
    finally:
        clock.paused_seconds += clock() - started
        clock.is_paused = False


def limit_memory(megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        # pytest does not import it, so a project may have a module of that name.
        del sys.modules["resource"]
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        # Unlike the address space, this leaves out what runtimes reserve and never use.
        if sys.platform == "linux" and (soft == resource.RLIM_INFINITY or soft > megabytes << 20):
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, hard))


def _none(frame: FrameType | None) -> float:
    return 0


if sys.platform == "win32":
    from contextlib import nullcontext as _timers_stopped

    @contextmanager
    def time_limit(
        seconds: float, cpu_seconds: float = 0, reprieve: Reprieve = _none
    ) -> Iterator[None]:
        import ctypes
        import threading

        thread, ended = threading.get_ident(), threading.Event()

        def watch() -> None:
            more = seconds
            while more:
                until = clock() + more
                while clock.is_paused or clock() < until:
                    if ended.wait(max(until - clock(), 0.05)):
                        return
                try:
                    more = reprieve(sys._current_frames()[thread])
                except Timeout:
                    break
            if not ended.is_set():
                clock.stalled = True
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(thread), ctypes.py_object(Timeout))

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    @contextmanager
    def while_computing(seconds: float, look: Reprieve) -> Iterator[None]:
        """Windows has no timer for CPU time."""
        yield

    def expect_test(is_expected: bool) -> None:
        """Nor does it fork."""

else:
    _set_timer, _set_handler = signal.setitimer, signal.signal
    _Timers = dict[int, tuple[float, float]]
    _handed_over: _Timers = {}

    def _stop_timers() -> _Timers:
        return {kind: _set_timer(kind, 0) for kind in (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL)}

    def _start_timers(left: _Timers) -> None:
        for kind, (seconds, interval) in left.items():
            _set_timer(kind, seconds, interval)

    @contextmanager
    def _timers_stopped() -> Iterator[None]:
        left = _stop_timers()
        try:
            yield
        finally:
            _start_timers(left)

    def expect_test(is_expected: bool) -> None:
        """A fork has no timers. If a plugin makes one for a test, they go on where that starts."""
        if clock.expects_test and not is_expected:
            _start_timers(_handed_over)
        _handed_over.clear()
        clock.expects_test = is_expected

    def _hand_over() -> None:
        if clock.expects_test and not _handed_over:
            _handed_over.update(_stop_timers())

    os.register_at_fork(before=_hand_over)

    @contextmanager
    def time_limit(
        seconds: float, cpu_seconds: float = 0, reprieve: Reprieve = _none
    ) -> Iterator[None]:
        """Raise `Timeout` in the block. A limit on CPU time can be tight on a busy machine too."""

        def interrupt(number: int, frame: FrameType | None) -> None:
            if not (more := reprieve(frame)):
                clock.stalled = number == signal.SIGALRM
                raise Timeout
            if cpu_seconds:
                _set_timer(signal.ITIMER_VIRTUAL, 0)
            _set_timer(signal.ITIMER_REAL, more, 1)

        _set_handler(signal.SIGALRM, interrupt)
        _set_timer(signal.ITIMER_REAL, seconds, max(seconds, 1))
        if cpu_seconds:
            _set_handler(signal.SIGVTALRM, interrupt)
            _set_timer(signal.ITIMER_VIRTUAL, cpu_seconds, cpu_seconds)
        try:
            yield
        finally:
            clock.expects_test = False
            _stop_timers()

    @contextmanager
    def while_computing(seconds: float, look: Reprieve) -> Iterator[None]:
        """Show `look` the running frame after this much CPU time. It says when to look again."""

        def interrupt(number: int, frame: FrameType | None) -> None:
            _set_timer(signal.ITIMER_VIRTUAL, look(frame))

        _set_handler(signal.SIGVTALRM, interrupt)
        _set_timer(signal.ITIMER_VIRTUAL, seconds)
        try:
            yield
        finally:
            _set_timer(signal.ITIMER_VIRTUAL, 0)
