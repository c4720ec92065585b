"""Shows that a running `while` loop will never end: all that decides its end keeps repeating."""

from __future__ import annotations

import ast
import linecache
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from types import FrameType
from typing import Any

from regreen_probe.limits import Timeout
from regreen_probe.places import project_file

# A condition that spans lines reports its first line more than once in a round.
_REPEATS = 50
_MOST_VALUES = 500
_PURE = {
    *("abs", "all", "any", "bool", "chr", "divmod", "enumerate", "float", "int", "len", "list"),
    *("max", "min", "ord", "pow", "range", "reversed", "round", "set", "sorted", "str", "sum"),
    *("tuple", "zip"),
}
_SCALARS = (bool, int, float, str, bytes, type(None))
_HOLDERS = (list, tuple, set, frozenset, dict)
_EXITS = (ast.Break, ast.Continue, ast.Return, ast.Raise, ast.Assert)
_UNCLEAR = (ast.Try, ast.With, ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal)
_whiles: dict[str, list[ast.While]] = {}


def watch_loops(frame: FrameType | None) -> None:
    """Until `stop_watching`, an endless loop of the project's on this stack raises `Timeout`."""
    threading = sys.modules.get("threading")
    if sys.gettrace() is not None or (threading and threading.active_count() > 1):
        return
    while frame is not None:
        if project_file(frame.f_code.co_filename) and (loops := _running_loops(frame)):
            frame.f_trace = partial(_on_event, loops)
            sys.settrace(_no_calls)
        frame = frame.f_back


def stop_watching() -> None:
    if sys.gettrace() is _no_calls:
        sys.settrace(None)


def _no_calls(frame: FrameType, event: str, argument: object) -> None:
    """A frame's own trace function is called only while there is a global one."""


def _on_event(loops: list[_Loop], frame: FrameType, event: str, argument: object) -> Any:
    for loop in loops if event == "line" else ():
        if loop.repeats(frame):
            place = f"{project_file(frame.f_code.co_filename)}:{frame.f_lineno}"
            names = ", ".join(f"`{name}`" for name in loop.names)
            raise Timeout(f"The loop at {place} never ends: it comes back to the same {names}.")
    return frame.f_trace


class _Loop:
    def __init__(self, node: ast.While) -> None:
        self.names = sorted(_deciding(node))
        self._node = node
        self._lines = range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
        calls = (n.func for n in ast.walk(node) if isinstance(n, ast.Call) and not _is_pure(n))
        self._receivers = {getattr(getattr(call, "value", None), "id", "") for call in calls}
        self._states: Counter[str] = Counter()

    def repeats(self, frame: FrameType) -> bool:
        """Called before each line of the frame."""
        if frame.f_lineno not in self._lines:
            self._states.clear()
        if frame.f_lineno != self._node.test.lineno:
            return False
        variables = frame.f_locals
        values = [variables.get(name, frame.f_globals.get(name)) for name in self.names]
        is_closed = all(type(variables.get(name)) in (str, *_HOLDERS) for name in self._receivers)
        # Other code may change a list one day, or raise the exception that a flag waits for.
        if not (is_closed or isinstance(self._node.test, ast.Compare)):
            return False
        if not _is_plain(values, _HOLDERS if is_closed else (tuple, frozenset)):
            return False
        state = repr(values)
        self._states[state] += 1
        return self._states[state] >= _REPEATS


def in_loops(frame: FrameType | None) -> Iterator[FrameType]:
    """The project's calls on this stack that are in a `while` loop, the innermost first."""
    while frame is not None:
        if project_file(frame.f_code.co_filename) and _whiles_around(frame):
            yield frame
        frame = frame.f_back


def _whiles_around(frame: FrameType) -> list[ast.While]:
    code, file = frame.f_code, frame.f_code.co_filename
    if file not in _whiles:
        nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
        _whiles[file] = [node for node in nodes if isinstance(node, ast.While)]
    return [
        node
        for node in _whiles[file]
        if code.co_firstlineno <= node.lineno <= frame.f_lineno <= (node.end_lineno or 0)
    ]


def _running_loops(frame: FrameType) -> list[_Loop]:
    code, loops = frame.f_code, map(_Loop, _whiles_around(frame))
    # A function that the loop calls may bind any other name anew.
    own = set(code.co_varnames) - set(code.co_cellvars)
    return [
        loop for loop in loops if loop.names and all(n in own or n.isupper() for n in loop.names)
    ]


def _deciding(loop: ast.While) -> set[str]:
    """The variables on which the loop's end depends. A call of anything unknown adds its name."""
    # `while True` is often meant to end by an exception.
    if isinstance(loop.test, ast.Constant) or any(isinstance(n, _UNCLEAR) for n in ast.walk(loop)):
        return set()
    if any(isinstance(n, ast.comprehension) for n in ast.walk(loop.test)):
        return set()
    statements = [node for node in ast.walk(loop) if isinstance(node, ast.stmt)]
    names = _names(loop.test)
    while True:
        known = set(names)
        for statement in statements:
            if any(isinstance(n, _EXITS) or _may_change(n, known) for n in ast.walk(statement)):
                names |= _read_by(statement)
        if names == known:
            return names


def _read_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.If, ast.While)):
        return _names(statement.test)
    if isinstance(statement, ast.For):
        return _names(statement.target) | _names(statement.iter)
    return set() if isinstance(statement, (ast.Return, ast.Raise)) else _names(statement)


def _names(node: ast.AST) -> set[str]:
    nodes = list(ast.walk(node))
    pure = [n.func for n in nodes if isinstance(n, ast.Call) and _is_pure(n)]
    return {n.id for n in nodes if isinstance(n, ast.Name) and n not in pure}


def _is_pure(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) and call.func.id in _PURE


def _may_change(node: ast.AST, names: set[str]) -> bool:
    if isinstance(node, ast.Call):
        node = node.func
    elif not isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        return False
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return isinstance(node, ast.Name) and node.id in names


def _is_plain(values: list[Any], holders: tuple[type, ...]) -> bool:
    """Whether their text tells all about them."""
    waiting = list(values)
    for _ in range(_MOST_VALUES):
        if not waiting:
            return True
        value = waiting.pop()
        if type(value) in holders and len(value) < _MOST_VALUES:
            waiting += [*value, *value.values()] if type(value) is dict else value
        elif type(value) not in _SCALARS or sys.getsizeof(value) > _MOST_VALUES * 3:
            return False
    return False
