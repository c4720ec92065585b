"""Records which of the project's lines run, in this process, its threads and its children."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from regreen_probe.calls import Calls, FailingCalls
from regreen_probe.recorders import LOG, Lines, Recorder, Sampler, Step, Stepper, Trace, monitoring

_TOOL = 4
_current: Recorder | None = None


def set_trace(trace: Trace | None) -> None:
    threading.settrace(trace)
    sys.settrace(trace)


def _start(recorder: Recorder) -> None:
    global _current
    _current = recorder
    if monitoring is None:
        set_trace(recorder.on_call)
        return
    if monitoring.get_tool(_TOOL) is None:
        monitoring.use_tool_id(_TOOL, "regreen")
    events = monitoring.events
    monitoring.register_callback(_TOOL, events.LINE, recorder.on_monitored_line)
    monitoring.register_callback(_TOOL, events.PY_UNWIND, recorder.on_unwind)
    wanted = events.LINE | events.PY_UNWIND
    if recorder.calls is not None:
        for event, callback in (
            (events.PY_START, recorder.on_monitored_start),
            (events.PY_RETURN, recorder.on_monitored_end),
            (events.PY_YIELD, recorder.on_monitored_end),
        ):
            monitoring.register_callback(_TOOL, event, callback)
            wanted |= event
    monitoring.set_events(_TOOL, wanted)
    monitoring.restart_events()


@contextmanager
def recording(recorder: Recorder) -> Iterator[None]:
    global _current
    _start(recorder)
    try:
        yield
    finally:
        _current = None
        if monitoring is None:
            set_trace(None)
        else:
            monitoring.set_events(_TOOL, 0)
        if recorder.log is not None:
            os.close(recorder.log)


@contextmanager
def traced(wanted: Lines | None = None, calls: Calls | None = None) -> Iterator[Lines]:
    """The lines that run in this block; with `wanted`, only in functions that hold one of those."""
    recorder = Recorder() if wanted is None else Sampler(wanted)
    recorder.calls = calls
    with recording(recorder):
        yield recorder.lines


@contextmanager
def stepped(
    function: object, calls: FailingCalls | None = None, *, is_wanted: bool = True
) -> Iterator[tuple[Lines, list[Step]]]:
    """The lines that a test runs in this block, and those of its last statements."""
    from inspect import unwrap

    if not is_wanted:
        yield {}, []
        return
    code = getattr(unwrap(function), "__code__", None) if callable(function) else None
    recorder = Stepper(code, calls)
    with recording(recorder):
        yield recorder.lines, recorder.steps


@contextmanager
def children_traced(log: str) -> Iterator[Lines]:
    """The lines that child processes run in this block, filled in when it ends."""
    lines: Lines = {}
    with open(log, "w+", encoding="utf-8") as file:
        os.environ[LOG] = log
        try:
            yield lines
        finally:
            os.environ.pop(LOG, None)
        for entry in file:
            line, _, name = entry.rstrip("\n").partition(" ")
            lines.setdefault(name, set()).add(int(line))


def lines_so_far() -> Lines:
    return _current.lines if _current else {}


def add_lines(lines: Lines) -> None:
    """Those that a fork has run."""
    for file, own in lines.items() if _current else ():
        lines_so_far().setdefault(file, set()).update(own)


def trace_this_child() -> None:
    recorder = Recorder()
    recorder.in_child = True
    _start(recorder)


def _after_fork() -> None:
    if _current is not None:
        _current.in_child = True


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
