"""Calls versions of one function on the tests' inputs and on inputs near them."""

from __future__ import annotations

import copy
import inspect
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice, zip_longest
from time import process_time
from types import FrameType, FunctionType
from typing import Any
from zlib import crc32

from regreen_probe.calls import parameters_of
from regreen_probe.limits import Timeout, time_limit
from regreen_probe.messages import Behaved, Call, CallResult
from regreen_probe.recorders import Trace
from regreen_probe.tracing import set_trace
from regreen_probe.values import fields_of, short_text

Arguments = dict[str, Any]

_SECONDS_A_CALL = 0.01
_SECONDS_A_VERSION = 0.15
_MOST_HANGS = 4
_OUTWARD = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.chmod", "os.chown", "os.link"),
    *("os.symlink", "os.truncate", "os.utime", "os.kill", "os.system", "os.exec", "os.fork"),
    *("os.spawn", "os.posix_spawn", "os.startfile", "subprocess.", "socket.", "shutil."),
    *("sqlite3.connect", "ctypes.", "webbrowser.", "winreg."),
)


class _Forbidden(BaseException):
    """An invented input must never reach a file, a process or the network."""


class Inputs:
    """Copies of the arguments that a function was called with, by their description."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.seen: dict[str, tuple[str, Arguments]] = {}
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        # Sentinels are known by their identity, which a copy would lose.
        self._shared = {id(each): each for each in [*function.__globals__.values(), *defaults]}
        self._confined = False
        sys.addaudithook(self._audit)

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if self._confined and (
            event.startswith(_OUTWARD)
            or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        ):
            raise _Forbidden

    def _copy(self, arguments: Arguments) -> Arguments:
        return copy.deepcopy(arguments, dict(self._shared))

    @contextmanager
    def recorded(self, origin: str, most: int) -> Iterator[None]:
        """Keep the last `most` new inputs that the function gets in this block."""
        code, calls = self.function.__code__, 0
        fresh: list[tuple[str, Arguments]] = []

        def on_call(frame: FrameType, event: str, argument: object) -> None:
            nonlocal calls
            resumed = frame.f_lasti > 0 and frame.f_lineno != first_line
            if frame.f_code is code and not resumed and (calls := calls + 1) <= 10 * most:
                try:
                    started = process_time()
                    given = self._copy({name: frame.f_locals[name] for name in parameters_of(code)})
                    if process_time() - started > _SECONDS_A_CALL:
                        calls += 3 * most
                    else:
                        fresh.append((_shape(given), given))
                except Exception:
                    return

        first_line = code.co_firstlineno
        set_trace(on_call)
        try:
            yield
        finally:
            set_trace(None)
        new = [(key, given) for key, given in dict(fresh).items() if key not in self.seen]
        for key, given in new[-most:]:
            self.seen[key] = (origin, given)

    def add_neighbours(self, most: int) -> None:
        for origin in ("failing", "passing"):
            seeds = [given for source, given in self.seen.values() if source == origin]
            names = self.function.__code__.co_names
            rows = zip_longest(*(_neighbours(given, names) for given in seeds[-10:]))
            near = (given for row in rows for given in row if given is not None)
            for given in islice(near, most):
                self.seen.setdefault(_shape(given), ("near " + origin, given))

    def describe(self, origin: str, arguments: Arguments) -> Call:
        given = ", ".join(f"{name}={short_text(value)}" for name, value in arguments.items())
        return {"origin": origin, "text": f"{self.function.__name__}({given})"}

    def steady(self) -> list[tuple[str, Arguments]]:
        """The inputs that are quick to try and give the same outcome each time."""
        kept, spent = [], 0.0
        for origin, given in self.seen.values():
            started = process_time()
            first = self._outcome(given)
            seconds = process_time() - started
            is_quick = seconds < _SECONDS_A_CALL or first[1] == "Timeout"
            if is_quick and first[0] != "unknown" and first == self._outcome(given):
                kept.append((origin, given))
            if (spent := spent + seconds) > _SECONDS_A_VERSION:
                break
        return kept

    def observe(self, trial: int, inputs: list[tuple[str, Arguments]]) -> Behaved:
        """Each outcome under today's code, and the lines reached, counted from the first."""
        code, hangs = self.function.__code__, 0
        reached: set[int] = set()
        path: set[int] = set()
        outcomes: list[CallResult] = []

        def on_line(frame: FrameType, event: str, argument: object) -> Trace:
            path.add(frame.f_lineno - code.co_firstlineno)
            return on_line

        tested: list[int] = []
        for origin, given in inputs:
            kind, text, shape = ("unknown", "", "")
            path.clear()
            if hangs < _MOST_HANGS:
                kind, text, shape = self._outcome(
                    given, lambda frame, *_: on_line if frame.f_code is code else None
                )
            hangs += text == "Timeout"
            reached |= path
            if not origin.startswith("near"):
                tested = sorted(reached)
            digest = crc32(ascii(shape).encode())
            outcomes.append({"kind": kind, "text": text, "digest": digest, "path": sorted(path)})
        lines = sorted(reached)
        return Behaved(event="behaved", trial=trial, results=outcomes, reached=lines, tested=tested)

    def _outcome(self, arguments: Arguments, trace: Trace | None = None) -> tuple[str, str, str]:
        """The kind of result, its text, and a description that covers changed arguments too."""
        self._confined = True
        try:
            with time_limit(2, 10 * _SECONDS_A_CALL):
                given = self._copy(arguments)
                try:
                    sys.settrace(trace)
                    result = self._call(given)
                    if isinstance(result, Iterator):
                        result = list(islice(result, 50))
                except Exception as error:
                    return "raises", type(error).__name__, type(error).__name__
                finally:
                    sys.settrace(None)
                return type(result).__name__, short_text(result), _shape([result, given])
        except Timeout:
            return "raises", "Timeout", "Timeout"
        except BaseException:
            return "unknown", "", ""
        finally:
            self._confined = False

    def _call(self, given: Arguments) -> object:
        code = self.function.__code__
        if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            raise _Forbidden
        values = list(given.values())
        named = code.co_argcount + code.co_kwonlyargcount
        positional = values[: code.co_argcount]
        keywords = dict(list(given.items())[code.co_argcount : named])
        if code.co_flags & inspect.CO_VARARGS:
            positional += values[named]
        if code.co_flags & inspect.CO_VARKEYWORDS:
            keywords.update(values[-1])
        return self.function(*positional, **keywords)


def _neighbours(arguments: Arguments, read: Collection[str]) -> list[Arguments]:
    columns = [
        [{**arguments, name: near} for near in _near(value) or _with_other_fields(value, read)]
        for name, value in arguments.items()
    ]
    return [given for row in zip_longest(*columns) for given in row if given is not None]


def _near(value: Any, depth: int = 0) -> list[Any]:
    kind = type(value)
    if kind is bool:
        return [not value]
    if kind in (int, float):
        step = 1 if kind is int else 0.5
        return [value + step, value - step, -value, value * 2, kind(0), value + 10]
    if kind in (str, bytes):
        ends = [value[1:], value[:-1], value + value[-1:], value[:1] + value]
        return [*ends[:2], value.swapcase(), *ends[2:], value * 2, kind(), value[::-1]]
    if kind in (list, tuple):
        whole = [value[1:], value[:-1], value + value[-1:], value[::-1], kind()]
        inner = [
            kind([*value[:at], near, *value[at + 1 :]])
            for at in range(min(len(value), 3) if depth < 2 else 0)
            for near in _near(value[at], depth + 1)[:3]
        ]
        return whole + inner
    if kind is dict:
        keys = list(value)[:3] if depth < 2 else []
        without = [{k: v for k, v in value.items() if k != key} for key in keys]
        return without + [
            {**value, k: near} for k in keys for near in _near(value[k], depth + 1)[:3]
        ]
    if kind in (set, frozenset):
        return [kind(), kind(list(value)[1:])]
    return []


def _with_other_fields(value: Any, read: Collection[str]) -> list[Any]:
    """Copies of an object, each with another value in a field that the function reads."""
    found = []
    fields = getattr(value, "__dict__", None)
    for name in sorted(set(read) & set(fields)) if type(fields) is dict else ():
        for near in _near(vars(value)[name], 1)[:4]:
            with suppress(Exception):
                if (other := copy.copy(value)) is not value and vars(other) is not fields:
                    vars(other)[name] = near
                    found.append(other)
    return found


def _shape(value: Any, depth: int = 5) -> str:
    """A description that is equal for equal values, wherever in memory they are."""
    name = type(value).__name__
    if isinstance(value, (str, bytes, int, float, type(None))):
        return f"{name}:{value!r}"
    if depth == 0 or inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value):
        return name
    parts = [f"{key}={_shape(field, depth - 1)}" for key, field in fields_of(value).items()]
    if isinstance(value, dict):
        parts += [_shape(pair, depth - 1) for pair in islice(dict.items(value), 40)]
    elif isinstance(value, (list, tuple)):
        parts += [_shape(item, depth - 1) for item in islice(value, 40)]
    elif isinstance(value, (set, frozenset)):
        parts += sorted(_shape(item, depth - 1) for item in value)
    return f"{name}({', '.join(parts) or short_text(value)})"
