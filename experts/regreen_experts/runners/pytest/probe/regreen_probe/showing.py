"""Takes down what the names on some lines hold, after the last time that each line ran."""

from __future__ import annotations

import inspect
import linecache
import re
import reprlib
import tokenize
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from types import FrameType, ModuleType
from typing import Any

from regreen_probe.channel import plain
from regreen_probe.places import project_file
from regreen_probe.recorders import Trace
from regreen_probe.tracing import set_trace
from regreen_probe.values import ENDINGS, fields_of, opcode_at

Values = dict[tuple[str, int], list[tuple[str, str]]]

_MOST_TIMES = 1000
_MOST_NAMES, _MOST_LINES, _MOST_FIELDS = 6, 10, 12
_LENGTH = 1500
_PLAIN = (bool, int, float, str, bytes, tuple, list, dict, set, frozenset, type(None))
_MISSING = object()


class _Repr(reprlib.Repr):
    """It cuts no string, since a secret that is cut in two can't be recognised."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlong, self.maxstring = 4, _LENGTH, 1 << 30
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdeque = 30

    def repr_dict(self, value: dict[Any, Any], level: int) -> str:
        """In its own order, which may be the very thing that is wrong."""
        items = islice(value.items(), 30 if level > 0 else 0)
        parts = [f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for k, v in items]
        return "{" + ", ".join(parts + ["..."] * (len(value) > len(parts))) + "}"

    def repr_instance(self, value: object, level: int) -> str:
        if type(value).__repr__ is not object.__repr__:
            return repr(value)
        fields = list(fields_of(value).items())
        shown = fields[: _MOST_FIELDS if level > 2 else 0]
        parts = [f"{name}={self.repr1(own, level - 1)}" for name, own in shown]
        return f"{type(value).__name__}({', '.join(parts + ['...'] * (len(fields) > len(parts)))})"


def _text_of(value: object) -> str:
    try:
        text = re.sub(r" at 0x[0-9a-fA-F]+", "", _Repr().repr(value)[: 2 * _LENGTH])
    except Exception:
        return f"<{type(value).__name__}>"
    return plain(text if len(text) <= _LENGTH else re.sub(r"[\w+/=-]+$", "", text[:_LENGTH]) + "…")


@cache
def _names_at(path: str, line: int) -> list[list[str]]:
    """The dotted names of the statement that begins there, in their order."""
    lines = iter(linecache.getlines(path)[line - 1 : line - 1 + _MOST_LINES])
    names: list[list[str]] = []
    previous, follows_name, depth = "", False, 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(lambda: next(lines, "")):
            depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
            if token.type == tokenize.NEWLINE or depth < 0:
                break
            if token.type == tokenize.NAME and previous != ".":
                names.append([token.string])
                follows_name = True
            elif token.type == tokenize.NAME and follows_name:
                names[-1].append(token.string)
            elif token.string == "=" and depth and follows_name:
                names.pop()  # It names an argument.
                follows_name = False
            elif token.string != ".":
                follows_name = False
            previous = token.string
    return names


def _read(parts: list[str], frame: FrameType) -> tuple[str, object] | None:
    """As much of a dotted name as can be read without running any code."""
    value = frame.f_locals.get(parts[0], _MISSING)
    if value is _MISSING and type(value := frame.f_globals.get(parts[0], value)) not in _PLAIN:
        return None
    count = 1
    while count < len(parts) and parts[count] in (fields := fields_of(value)):
        value, count = fields[parts[count]], count + 1
    name = ".".join(parts[:count])
    is_code = issubclass(type(value), (type, ModuleType)) or inspect.isroutine(value)
    return None if is_code or name in ("self", "cls") else (name, value)


@contextmanager
def shown(lines: Mapping[str, Collection[int]], test: object) -> Iterator[Values]:
    """A line that ran and has nothing to show has an empty list."""
    values: Values = {}
    times: dict[tuple[str, int], int] = {}
    own = getattr(inspect.unwrap(test), "__code__", None) if callable(test) else None

    def take(file: str, line: int, frame: FrameType, returned: object) -> None:
        times[file, line] = times.get((file, line), 0) + 1
        if times[file, line] > _MOST_TIMES:
            values[file, line] = []
            return
        read = (_read(parts, frame) for parts in _names_at(frame.f_code.co_filename, line))
        named = dict(islice(filter(None, read), 2 * _MOST_NAMES))
        found = list(named.items())[:_MOST_NAMES]
        if returned is not _MISSING and all(returned is not value for _, value in found):
            found.append(("return", returned))
        values[file, line] = [(name, _text_of(value)) for name, value in found]

    def on_call(frame: FrameType, event: str, argument: object) -> Trace | None:
        file = project_file(frame.f_code.co_filename) or ""
        if file not in lines and frame.f_code is not own:
            return None
        wanted, pending = lines.get(file, ()), 0

        def on_event(frame: FrameType, event: str, argument: object) -> Trace:
            nonlocal pending
            if pending and event != "exception":
                text = linecache.getline(frame.f_code.co_filename, pending).lstrip()
                returns = event == "return" and text.startswith(("return ", "return("))
                has_returned = returns and opcode_at(frame) in ENDINGS
                take(file, pending, frame, argument if has_returned else _MISSING)
                pending = 0
            if event == "line" and frame.f_lineno in wanted:
                pending = frame.f_lineno
            elif event == "return" and frame.f_code is own and not frame.f_code.co_flags & 0x80:
                # What its teardown runs is not what failed.
                set_trace(None)
            return on_event

        return on_event

    set_trace(on_call)
    try:
        yield values
    finally:
        set_trace(None)
