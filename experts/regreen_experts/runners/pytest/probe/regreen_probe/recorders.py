"""What is taken down of the lines that run. `tracing` turns these on and off."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from regreen_probe.calls import Calls, FailingCalls
from regreen_probe.places import project_file

Lines = dict[str, set[int]]
Trace = Callable[[FrameType, str, Any], Any]

LOG = "REGREEN_PROBE_LINES"
# What a passing test has not reached after this much work adds little, and costs much.
_EVENTS_IN_A_FUNCTION = 2_000
_CALLS_IN_A_TEST = 20_000
# A test that loops for long is not split further, since each step traces everything anew.
_MOST_STEPS = 1_000
_KEPT_STEPS = 40
_SUSPENDS = 0x20 | 0x80 | 0x200
"""The flags of generators and coroutines, whose frames also "return" when they only wait."""
_write, _frame = os.write, sys._getframe
monitoring: Any = getattr(sys, "monitoring", None)
_foreign: set[str] = set()
_known_lines: dict[int, tuple[set[int], CodeType]] = {}


class Recorder:
    """Takes down every line of the project."""

    def __init__(self) -> None:
        self.lines: Lines = {}
        self.calls: Calls | None = None
        self.in_child = False
        self.log = _open_log()
        # By id, because hashing a code object walks all of it; the value keeps the id taken.
        self.tracers: dict[int, tuple[Trace | None, CodeType]] = {}
        self.watched: dict[int, str] = {}
        """The file of each function whose calls are still of interest, by its code's id."""

    def add(self, file: str, line: int) -> None:
        lines = self.lines.setdefault(file, set())
        if self.in_child and self.log is not None and line not in lines:
            # At once, because a child may end without any clean-up.
            _write(self.log, f"{line} {file}\n".encode())
        lines.add(line)

    def on_call(self, frame: FrameType, event: str, argument: object) -> Trace | None:
        code = frame.f_code
        known = self.tracers.get(id(code))
        if known is None:
            known = self.tracers[id(code)] = (self.tracer(code), code)
            if self.calls is not None and known[0] is not None:
                self.watched[id(code)] = project_file(code.co_filename) or ""
        if (file := self.watched.get(id(code))) and not (
            self.calls and self.calls.started(frame, file)
        ):
            self.watched.pop(id(code), None)
        return known[0]

    def on_return(self, frame: FrameType, result: object) -> None:
        if self.calls is not None and (file := self.watched.get(id(frame.f_code))):
            self.calls.ended(frame, file, result)

    def tracer(self, code: CodeType) -> Trace | None:
        file = project_file(code.co_filename)
        if file is None:
            return None
        seen: set[int] = set()

        def on_line(frame: FrameType, event: str, argument: object) -> Trace:
            if event == "line" and frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                self.add(file, frame.f_lineno)
            elif event == "return":
                self.on_return(frame, argument)
            return on_line

        return on_line

    def on_monitored_line(self, code: CodeType, line: int) -> object:
        file = project_file(code.co_filename)
        if file is not None:
            self.add(file, line)
        return monitoring.DISABLE

    def on_monitored_start(self, code: CodeType, offset: int) -> object:
        file, calls = project_file(code.co_filename), self.calls
        return None if file and calls and calls.started(_frame(1), file) else monitoring.DISABLE

    def on_monitored_end(self, code: CodeType, offset: int, result: object) -> object:
        file, calls = project_file(code.co_filename), self.calls
        is_wanted = file and calls and calls.ended(_frame(1), file, result)
        return None if is_wanted else monitoring.DISABLE

    def on_unwind(self, code: CodeType, *details: object) -> None:
        pass


class Sampler(Recorder):
    """Takes down the functions that hold a wanted line, for as long as that is cheap."""

    def __init__(self, wanted: Lines | None, most_calls: int = _CALLS_IN_A_TEST) -> None:
        """With None, every line is wanted."""
        super().__init__()
        self._wanted = wanted
        self._calls_left = most_calls

    def on_call(self, frame: FrameType, event: str, argument: object) -> Trace | None:
        code = frame.f_code
        if code.co_filename in _foreign:
            return None
        self._calls_left -= 1
        if self._calls_left < 0:
            sys.settrace(None)
        return super().on_call(frame, event, argument)

    def tracer(self, code: CodeType) -> Trace | None:
        file = project_file(code.co_filename)
        if file is None:
            _foreign.add(code.co_filename)
            return None
        wanted = self._wanted
        if wanted is not None and (file not in wanted or wanted[file].isdisjoint(_lines_of(code))):
            return None
        add = self.lines.setdefault(file, set()).add
        events = 0

        def on_line(frame: FrameType, event: str, argument: object) -> Trace:
            nonlocal events
            if event == "line":
                add(frame.f_lineno)
            elif event == "return":
                self.on_return(frame, argument)
            events += 1
            if events > _EVENTS_IN_A_FUNCTION:
                frame.f_trace_lines = False
                self.tracers[id(code)] = (None, code)
            return on_line

        return on_line

    def add(self, file: str, line: int) -> None:
        if self._wanted is None or file in self._wanted:
            super().add(file, line)


class Step:
    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: Lines = {}


class Stepper(Recorder):
    """Also takes down which statement of the test ran which lines."""

    def __init__(self, test: CodeType | None, calls: FailingCalls | None) -> None:
        super().__init__()
        self.calls = self._calls = calls
        self._test = test
        self._file = None if test is None else project_file(test.co_filename)
        self._ended = False
        self._left = _MOST_STEPS
        self.steps = [Step(0)]

    def add(self, file: str, line: int) -> None:
        super().add(file, line)
        if not self._ended and file != self._file:
            self.steps[-1].lines.setdefault(file, set()).add(line)

    def _on_statement(self, code: CodeType, line: int) -> None:
        self._ended = False
        if code is self._test and self._file is not None:
            super().add(self._file, line)
        else:
            line = 0
        if not self.steps[-1].lines:
            self.steps[-1].line = line
        elif self._left:
            self._begin_step(line)

    def _begin_step(self, line: int) -> None:
        self._left -= 1
        if len(self.steps) > _KEPT_STEPS:
            for file, lines in self.steps.pop(1).lines.items():
                self.steps[0].lines.setdefault(file, set()).update(lines)
        self.steps.append(Step(line))
        # Lines that were seen already must show up again.
        self.tracers.clear()
        if self._calls is not None:
            self._calls.begin_step()
        if monitoring is not None:
            monitoring.restart_events()

    def tracer(self, code: CodeType) -> Trace | None:
        if code is not self._test and not _is_example(code):
            return super().tracer(code)

        def on_line(frame: FrameType, event: str, argument: object) -> Trace:
            if event == "line":
                self._on_statement(code, frame.f_lineno)
            elif event == "return" and not code.co_flags & _SUSPENDS:
                self.on_unwind(code)
            return on_line

        return on_line

    def on_monitored_line(self, code: CodeType, line: int) -> object:
        if code is not self._test and not _is_example(code):
            return super().on_monitored_line(code, line)
        self._on_statement(code, line)
        return None if self._left else monitoring.DISABLE

    def on_unwind(self, code: CodeType, *details: object) -> None:
        """What runs after the test's body, such as its teardown, belongs to no statement."""
        if code is self._test:
            self._ended = True


def _is_example(code: CodeType) -> bool:
    return code.co_name == "<module>" and code.co_filename.startswith("<doctest ")


def _lines_of(code: CodeType) -> set[int]:
    if id(code) not in _known_lines:
        from dis import findlinestarts

        _known_lines[id(code)] = ({line for _, line in findlinestarts(code)}, code)
    return _known_lines[id(code)][0]


def _open_log() -> int | None:
    log = os.environ.get(LOG)
    return None if log is None else os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
