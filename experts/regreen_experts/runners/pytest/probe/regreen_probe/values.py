"""Records the arguments, variables and result of calls to chosen functions."""

from __future__ import annotations

import dis
import re
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from regreen_probe.calls import parameters_of
from regreen_probe.channel import plain
from regreen_probe.messages import Unit, Value, Visit
from regreen_probe.places import project_file
from regreen_probe.recorders import Trace
from regreen_probe.tracing import set_trace

_MOST_CALLS = 200
_MOST_FIELDS = 20
ENDINGS = ("RETURN_VALUE", "RETURN_CONST", "YIELD_VALUE", "RESUME")
_repr = reprlib.Repr()
_repr.maxstring = _repr.maxother = 80
_repr.maxlevel = 3


def short_text(value: object) -> str:
    try:
        return plain(re.sub(r" at 0x[0-9a-fA-F]+", "", _repr.repr(value))[:160])
    except Exception:
        return f"<{type(value).__name__}>"


def opcode_at(frame: FrameType) -> str:
    return dis.opname[frame.f_code.co_code[frame.f_lasti]]


def fields_of(value: object) -> dict[str, Any]:
    """An object's own fields, read without running any of its code."""
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
    fields: dict[str, Any] = {}
    for name in ("__dict__", *slots):
        try:
            field = object.__getattribute__(value, name)
        except AttributeError:
            continue
        fields.update(field if name == "__dict__" else {name: field})
    return fields


def _value(value: object, with_names: bool) -> Value:
    described: Value = {"type": type(value).__name__, "text": short_text(value), "attributes": []}
    if with_names:
        names = {*dir(type(value)), *fields_of(value)}
        described["attributes"] = sorted(n for n in map(str, names) if not n.startswith("__"))[:200]
    return described


@contextmanager
def visited(units: list[Unit], test: str, failing: bool) -> Iterator[dict[int, list[Visit]]]:
    """The visits in this block, by the position of their unit."""
    wanted = {(unit["file"], unit["line"], unit["name"]): at for at, unit in enumerate(units)}
    names = {unit["name"] for unit in units}
    visits: dict[int, list[Visit]] = {}

    def on_call(frame: FrameType, event: str, argument: object) -> Trace | None:
        code = frame.f_code
        if code.co_name not in names:
            return None
        if frame.f_trace is not None:
            return frame.f_trace  # A generator that resumes.
        at = wanted.get((project_file(code.co_filename) or "", code.co_firstlineno, code.co_name))
        if at is None or len(visits.setdefault(at, [])) >= (_MOST_CALLS if failing else 3):
            return None
        given = frame.f_locals
        arguments = {n: _value(given[n], failing) for n in parameters_of(code) if n in given}
        visit = Visit(
            test=test, failing=failing, arguments=arguments, variables={}, result=None, raised=""
        )
        visits[at].append(visit)
        frame.f_trace_lines = False
        return _watcher(visit, failing)

    set_trace(on_call)
    try:
        yield visits
    finally:
        set_trace(None)
        # A failure is near the last calls.
        for own in visits.values():
            del own[1:-4]


def _watcher(visit: Visit, failing: bool) -> Trace:
    raised = ""
    returns = 0

    def watch(frame: FrameType, event: str, argument: Any) -> Trace:
        nonlocal raised, returns
        if event == "exception":
            raised = argument[0].__name__
        elif event == "return" and (returns := returns + 1) <= 20:
            variables = dict(frame.f_locals)
            fields = list(fields_of(variables.get("self")).items())[:_MOST_FIELDS]
            variables.update((f"self.{name}", field) for name, field in fields)
            visit["variables"] = {name: _value(each, failing) for name, each in variables.items()}
            if opcode_at(frame) in ENDINGS:
                visit["result"] = _value(argument, failing)
            else:
                visit["result"], visit["raised"] = None, raised
        return watch

    return watch
