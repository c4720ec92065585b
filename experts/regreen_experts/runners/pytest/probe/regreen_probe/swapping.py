"""Gives functions that are already imported new code, and takes it back."""

from __future__ import annotations
import __future__

import ast
import builtins
import gc
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import CodeType, FunctionType

from regreen_probe.compiled import Compiled
from regreen_probe.messages import NewUnit, Unit
from regreen_probe.places import project_file

_DECORATED = re.compile(
    r"(\s*@(property|staticmethod|classmethod)\s)*\s*@(?!property|static|class)"
)
_NOTE = "_regreen_ran_"


class Unswappable(Exception):
    """The change needs a fresh process."""


class Functions:
    """The project's function objects. A *unit* names one by `file`, `line` and `name`."""

    def __init__(self) -> None:
        self._by_place: dict[tuple[str, int, str], list[FunctionType]] = {}
        self._by_code: dict[int, list[FunctionType]] = {}
        self.compiled = Compiled()
        for function in gc.get_objects():
            if type(function) is FunctionType:
                code = function.__code__
                file = project_file(code.co_filename)
                if file is not None:
                    place = (file, code.co_firstlineno, code.co_name)
                    self._by_place.setdefault(place, []).append(function)
                    self._by_code.setdefault(id(code), []).append(function)

    def named(self, unit: Unit) -> list[FunctionType]:
        return self._by_place.get((unit["file"], unit["line"], unit["name"]), [])

    @contextmanager
    def swapped(self, units: list[NewUnit], unused: set[int] | None = None) -> Iterator[None]:
        """Raises `SyntaxError` or `Unswappable` before the block runs.

        A decorator may run something other than the function that it was given. So `unused` gets
        the places of the decorated units, and loses each as its new code runs.
        """
        with ExitStack() as undo:
            for at, unit in enumerate(units):
                functions = self.named(unit)
                if not functions:
                    raise Unswappable
                for function in functions:
                    note = ""
                    is_compiled = self.compiled.holds(function.__code__)
                    if unused is not None and (is_compiled or _DECORATED.match(unit["source"])):
                        unused.add(at)
                        vars(builtins)[_NOTE], note = unused.discard, f"{_NOTE}({at})"
                    new = _compiled(unit, function.__code__, note)
                    if new.co_freevars != function.__code__.co_freevars:
                        raise Unswappable
                    self._swap(function.__code__, new, undo)
                    _run_imports(unit["imports"], function.__globals__, undo)
            yield

    def _swap(self, old: CodeType, new: CodeType, undo: ExitStack) -> None:
        if old.co_freevars == new.co_freevars:
            for function in self._by_code.get(id(old), ()):
                undo.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = new
        # A decorator's wrappers were made at import, from the code nested in it.
        for inner_old, inner_new in zip(nested(old), nested(new)):
            if inner_old.co_name == inner_new.co_name:
                self._swap(inner_old, inner_new, undo)


def nested(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _noting(source: str, note: str) -> ast.Module:
    """With this statement at the start of each function."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            statement = ast.parse(note).body[0]
            for part in ast.walk(statement):
                ast.copy_location(part, node.body[0])
            node.body.insert(ast.get_docstring(node) is not None, statement)
    return tree


def _compiled(unit: NewUnit, old: CodeType, note: str) -> CodeType:
    source, owner = unit["source"], unit["owner"]
    # The class around a method mangles its private names and serves `super()`.
    header = f"class {owner}:\n" if owner else "if 1:\n" if source[:1].isspace() else ""
    # The functions inside it must have their true lines too, in a trace and in a traceback.
    header = "\n" * (old.co_firstlineno - 1 - len(header.splitlines())) + header
    flags = old.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        whole = _noting(header + source, note) if note else header + source
        level = [compile(whole, old.co_filename, "exec", flags, dont_inherit=True)]
    while level := [inner for code in level for inner in nested(code)]:
        for code in level:
            if code.co_name == old.co_name:
                return code.replace(co_firstlineno=old.co_firstlineno)
    raise Unswappable


def _run_imports(source: str, namespace: dict[str, object], undo: ExitStack) -> None:
    if not source:
        return
    added = {name: namespace.get(name) for name in ("__name__", "__package__", "__spec__")}
    known = {*added, "__builtins__"}
    try:
        exec(source, added)
    except Exception as error:
        raise SyntaxError from error
    for name in added.keys() - known:
        if name in namespace:
            undo.callback(namespace.__setitem__, name, namespace[name])
        else:
            undo.callback(namespace.pop, name, None)
        namespace[name] = added[name]
