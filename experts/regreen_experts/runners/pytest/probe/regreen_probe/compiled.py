"""The project's functions that a decorator has compiled, so that Python never runs their code."""

from __future__ import annotations

import linecache
import os
import re
import sys
from collections.abc import Iterator
from dis import findlinestarts
from types import CodeType, FunctionType, WrapperDescriptorType
from typing import Any

from regreen_probe.places import COPY, project_file

_CALLS_THROUGH = ("builtins", "functools")
_own_attribute = object.__getattribute__


class Compiled:
    """Those that the project's modules and their classes hold now."""

    def __init__(self) -> None:
        self.names: dict[CodeType, set[str]] = {}
        """The names under which each is called."""
        for name, value in _members():
            if (function := _source_of(value)) and project_file(function.__code__.co_filename):
                self.names.setdefault(function.__code__, set()).add(name)

    def holds(self, code: CodeType) -> bool:
        return any(_place(own) == _place(code) for own in self.names)

    def add_lines(self, lines: dict[str, set[int]], test: object) -> dict[str, set[int]]:
        """No tracer sees them, so each counts as run if code that ran names it. Gives those."""
        waiting = [
            code for code in self.names if _body(code).isdisjoint(lines.get(_file(code), ()))
        ]
        if not waiting:
            return {}
        words = _words(lines)
        if code := getattr(_unwrapped(test), "__code__", None):
            words |= _words({_file(code): _body(code)})
        added: dict[str, set[int]] = {}
        while named := [code for code in waiting if self.names[code] & words]:
            for code in named:
                waiting.remove(code)
                words |= _words({_file(code): _body(code)})
                for own in (lines, added):
                    own.setdefault(_file(code), set()).update(_body(code))
        return added


def _members() -> Iterator[tuple[str, Any]]:
    for module in list(sys.modules.values()):
        names = _attributes(module)
        if isinstance(path := names.get("__file__"), str) and project_file(path):
            for name, value in list(names.items()):
                yield name, value
                if issubclass(type(value), type):
                    for inner, member in list(vars(value).items()):
                        yield inner, member.__func__ if type(member) is staticmethod else member


def _attributes(value: object) -> Any:
    """A lazy object would load itself on an ordinary look-up."""
    try:
        return _own_attribute(value, "__dict__")
    except Exception:
        return {}


def _source_of(value: Any) -> FunctionType | None:
    """The function that a value was made from, if the value need not call it."""
    wrapped = _attributes(value).get("__wrapped__") if callable(value) else None
    if type(wrapped) is not FunctionType:
        return None
    if type(value) is FunctionType:
        # With no variable of its own to hold the original, it is a rewritten copy.
        is_apart = not (value.__closure__ or value.__defaults__ or value.__kwdefaults__)
        return wrapped if is_apart and not project_file(value.__code__.co_filename) else None
    is_native = any(
        isinstance(vars(kind).get("__call__"), WrapperDescriptorType)
        and kind.__module__ not in _CALLS_THROUGH
        for kind in type(value).__mro__
    )
    return wrapped if is_native or type(value).__module__.startswith("numba.") else None


def _unwrapped(function: object) -> object:
    from inspect import unwrap

    return unwrap(function) if callable(function) else None


def _file(code: CodeType) -> str:
    return project_file(code.co_filename) or ""


def _place(code: CodeType) -> tuple[str, int, str]:
    return _file(code), code.co_firstlineno, code.co_name


def _body(code: CodeType) -> set[int]:
    lines = {line for _, line in findlinestarts(code) if line}
    return lines - {code.co_firstlineno} or lines


def _words(lines: dict[str, set[int]]) -> set[str]:
    paths = ((os.path.join(COPY, file), own) for file, own in lines.items() if file)
    texts = (linecache.getline(path, line) for path, own in paths for line in own)
    return set(re.findall(r"\w+", "".join(texts)))
