"""Gives imported functions the code of an edited file, if a new import would do no more."""

from __future__ import annotations

import dis
import gc
import linecache
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import CellType, CodeType, FunctionType

from regreen_probe.calls import parameters_of
from regreen_probe.compiled import Compiled
from regreen_probe.footprints import Imports
from regreen_probe.places import COPY, project_file
from regreen_probe.swapping import Unswappable, nested

_IS_FUNCTION = 0x01
_KIND = 0x04 | 0x08 | 0x20 | 0x80 | 0x200
"""The flags for starred parameters, generators and coroutines."""
_OF_LAYOUT = ("__firstlineno__", "__static_attributes__")
_MOST_KEPT = 30


class Replacer:
    def __init__(self, imports: Imports) -> None:
        self._imports = imports
        self._functions: dict[str, list[FunctionType]] | None = None
        self.compiled = Compiled()
        self._codes: dict[str, CodeType] = {}
        """Of some files as they are now, so that an edit costs one compilation and not two."""

    def forget_functions(self) -> None:
        self._functions = None
        self.compiled = Compiled()

    def expect(self, files: Sequence[str]) -> None:
        self._functions_in("")
        for file in files[:_MOST_KEPT]:
            with suppress(Unswappable):
                if file not in self._codes and self._functions_in(file):
                    self._keep(file, _compile(file))

    def replace(self, code: Mapping[str, str], data: Sequence[str]) -> None:
        """After `Unswappable`, this process is of no more use."""
        if self._imports.read.intersection(data):
            raise Unswappable
        linecache.clearcache()
        for file, before in code.items():
            old = self._codes.pop(file, None)
            if file in self._imports.ran:
                new = _compile(file)
                self._replace(file, old or _compile(file, before), new)
                self._keep(file, new)
            elif file in self._imports.read:
                raise Unswappable

    def _keep(self, file: str, code: CodeType) -> None:
        self._codes[file] = code
        if len(self._codes) > _MOST_KEPT:
            del self._codes[next(iter(self._codes))]

    def _replace(self, file: str, old: CodeType, new: CodeType) -> None:
        changed: list[CodeType] = []
        pairs = dict(_paired(old, new, changed))
        ran = self._imports.ran[file]
        # What a function has computed at import stays as it is.
        if not ran.isdisjoint(changed):
            raise Unswappable
        # Nor is there a way to have a function compiled again.
        if any(project_file(code.co_filename) == file for code in self.compiled.names):
            raise Unswappable
        self._imports.ran[file] = {pairs.get(code, code) for code in ran}
        for function in self._functions_in(file):
            if function.__code__ not in pairs:
                # A decorator or an import hook has made other code of it.
                raise Unswappable
            function.__code__ = pairs[function.__code__]

    def _functions_in(self, file: str) -> list[FunctionType]:
        if self._functions is None:
            self._functions = {}
            for function in gc.get_objects():
                if type(function) is FunctionType:
                    own = project_file(function.__code__.co_filename)
                    if own is not None:
                        self._functions.setdefault(own, []).append(function)
        return self._functions.get(file, [])


def _compile(file: str, text: str | None = None) -> CodeType:
    path = os.path.join(COPY, *file.split("/"))
    try:
        with warnings.catch_warnings(), open(path, "rb") as opened:
            warnings.simplefilter("ignore")
            return compile(opened.read() if text is None else text, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, OSError) as error:
        raise Unswappable from error


def _paired(
    old: CodeType, new: CodeType, changed: list[CodeType]
) -> Iterator[tuple[CodeType, CodeType]]:
    """Each piece of code with its successor. Those that now do something else go to `changed`."""
    yield old, new
    is_function = old.co_flags & _IS_FUNCTION
    if _bare(old) == _bare(new) or (not is_function and _steps(old) == _steps(new)):
        for inner_old, inner_new in zip(nested(old), nested(new)):
            yield from _paired(inner_old, inner_new, changed)
    elif is_function and _outside(old) == _outside(new):
        changed.append(old)
    else:
        raise Unswappable


def _bare(code: CodeType) -> CodeType:
    """Without its lines, and without the code within it."""
    constants = tuple(c.co_name if isinstance(c, CodeType) else c for c in code.co_consts)
    table = "co_linetable" if hasattr(code, "co_linetable") else "co_lnotab"
    return code.replace(co_firstlineno=1, co_consts=constants, **{table: b""})  # type: ignore[arg-type]


def _steps(code: CodeType) -> list[tuple[str, str]]:
    """Since Python 3.13, a class's body also stores its line and the fields that methods set."""
    steps: list[tuple[str, str]] = []
    for step in dis.get_instructions(code):
        if step.argval in _OF_LAYOUT:
            steps.pop()
        elif step.opname != "EXTENDED_ARG":
            value = step.argval
            steps.append((step.opname, repr(getattr(value, "co_name", value))))
    return steps


def _outside(code: CodeType) -> tuple[object, ...]:
    """What a decorator or a caller could have taken note of."""
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    docstring = FunctionType(code, {}, closure=tuple(CellType() for _ in code.co_freevars)).__doc__
    return counts, parameters_of(code), code.co_flags & _KIND, code.co_freevars, docstring
