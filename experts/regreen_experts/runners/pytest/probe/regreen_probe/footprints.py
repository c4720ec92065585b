"""What a test, or the import of tests, makes use of in the project."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from regreen_probe.children import STARTS_WORKER
from regreen_probe.live_messages import STARTS_PROGRAMS
from regreen_probe.places import loaded_modules, project_file
from regreen_probe.recorders import Lines, Sampler, monitoring
from regreen_probe.tracing import recording

_TOOL = 3
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork")
_CALLS_IN_A_TEST = 200_000
_listeners: list[set[str]] = []
_fsdecode, _abspath = os.fsdecode, os.path.abspath


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _listeners:
        return
    if event in _PROGRAMS or event == STARTS_WORKER:
        _listeners[-1].add(STARTS_PROGRAMS)
    elif event in ("open", "sqlite3.connect") and isinstance(
        arguments[0], (str, bytes, os.PathLike)
    ):
        path = _fsdecode(arguments[0])
        if "__pycache__" not in path and (file := project_file(_abspath(path))):
            _listeners[-1].add(file)


class Imports:
    """What ran, and what was read, between each `begin` and its `end`."""

    def __init__(self, traces: bool) -> None:
        self.read: set[str] = set()
        self.ran: dict[str, set[CodeType]] = {}
        self._traces = traces
        self._seen: dict[int, CodeType] = {}
        sys.addaudithook(_audit)

    def begin(self) -> None:
        seen = self._seen

        def on_call(frame: FrameType, event: str, argument: object) -> None:
            # By id, because hashing a code object walks all of it.
            code = frame.f_code
            seen[id(code)] = code

        def on_start(code: CodeType, offset: int) -> object:
            seen[id(code)] = code
            return monitoring.DISABLE

        _listeners.append(self.read)
        if self._traces and monitoring is None:
            sys.settrace(on_call)
        elif self._traces:
            monitoring.use_tool_id(_TOOL, "regreen imports")
            monitoring.register_callback(_TOOL, monitoring.events.PY_START, on_start)
            monitoring.set_events(_TOOL, monitoring.events.PY_START)
            monitoring.restart_events()

    def end(self) -> None:
        _listeners.pop()
        if self._traces and monitoring is None:
            sys.settrace(None)
        elif self._traces:
            monitoring.set_events(_TOOL, 0)
            monitoring.free_tool_id(_TOOL)
        for code in self._seen.values():
            if file := project_file(code.co_filename):
                self.ran.setdefault(file, set()).add(code)
        self._seen = {}

    def add_untraced(self) -> bool:
        """Take in the modules that were imported at any other time. False if there are none."""
        new = set(filter(None, map(project_file, loaded_modules().values()))) - self.ran.keys()
        self.ran.update((file, set()) for file in new)
        return bool(new)


@contextmanager
def footprint() -> Iterator[Lines]:
    """The lines that run in this block. A file that it only reads has line 0."""
    recorder, read = Sampler(None, _CALLS_IN_A_TEST), set[str]()
    _listeners.append(read)
    try:
        with recording(recorder):
            yield recorder.lines
    finally:
        _listeners.pop()
        for file in read:
            recorder.lines.setdefault(file, set()).add(0)
