"""Values as the records that Regreen calls `Datum`, exact enough to be written into a test."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import enum
import inspect
import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

Datum = dict[str, Any]

_DEEPEST = 12
_SEQUENCES = {list: "list", tuple: "tuple", set: "set", frozenset: "set"}


def are_equal(left: object, right: object) -> bool:
    try:
        return bool(left == right)
    except Exception:
        return False


def rounded(actual: Any, like: Any, accepts: Callable[[Any], bool]) -> Any:
    """With the fewest digits that a tolerance accepts, and no fewer than the old value has."""
    if not isinstance(actual, float) or not math.isfinite(actual):
        return actual
    fewest = len(repr(float(like)).partition(".")[2].rstrip("0"))
    tries = (round(float(actual), digits) for digits in range(fewest, 17))
    return next(filter(accepts, tries), actual)


class Encoder:
    def __init__(self, names: Mapping[str, Any], most: int = 20_000) -> None:
        """`names` are those that the test can use. Parts beyond the first `most` are left out."""
        self._names, self._room = names, most

    def datum(self, value: Any, depth: int = 0) -> Datum:
        self._room -= 1
        if self._room > 0 and depth <= _DEEPEST:
            with suppress(Exception):
                return self._datum(value, depth)
        return _other(value)

    def _datum(self, value: Any, depth: int) -> Datum:
        if _is_approx(value):
            return self.datum(value.expected, depth + 1)
        if value is None or value is True or value is False:
            return {"kind": "constant", "text": repr(value)}
        if isinstance(value, enum.Enum) and str(value.name).isidentifier():
            owner = self._name(type(value))
            return {**owner, "text": f"{owner['text']}.{value.name}"}
        if isinstance(value, type):
            return self._name(value)
        if inspect.isroutine(value) and "text" in (named := self._name(value)):
            return named
        if isinstance(value, str):
            return {"kind": "text", "text": str.encode(value).decode()}
        if isinstance(value, (bytes, bytearray)):
            return {"kind": "bytes", "text": value.decode("latin-1")}
        if isinstance(value, (int, float)) and math.isfinite(value):
            return {
                "kind": "number",
                "text": repr(_plain(value)),
            }
        if not (parts := self._parts(value)):
            return _other(value)
        head, keys, items = parts
        data = [self.datum(item, depth + 1) for item in items]
        if head["kind"] == "set":
            data.sort(key=repr)
        return self._whole(value, head, keys, items, data)

    def _whole(self, value: Any, head: Datum, keys: Any, items: Any, data: list[Datum]) -> Datum:
        for own, key, item in zip(data, keys, items) if head["kind"] == "object" else ():
            own["is_default"] = _is_default(type(value), key, item)
        return {**head, "keys": [self.datum(key) for key in keys], "items": data}

    def _parts(self, value: Any) -> tuple[Datum, list[Any], list[Any]] | None:
        """Its kind, its keys and its items."""
        if isinstance(value, Arguments):
            return {"kind": "object"}, list(value), list(value.values())
        if fields := _fields(value):
            return {**self._name(type(value)), "kind": "object"}, list(fields), [*fields.values()]
        if isinstance(value, dict):
            return {"kind": "mapping"}, list(value), list(value.values())
        for sequence, kind in _SEQUENCES.items():
            if isinstance(value, sequence):
                return {"kind": kind}, [], list(value)
        if (given := _arguments_in_repr(value)) is not None:
            return {**self._name(type(value)), "kind": "object"}, list(given), [*given.values()]
        return None

    def _name(self, kind: Any) -> Datum:
        """Of a class or a function. It has no text if the test can't reach it."""
        if kind.__name__ in ("PosixPath", "WindowsPath") and "pathlib" in kind.__module__:
            kind = sys.modules["pathlib"].Path
        short = kind.__name__
        if short == "_Call":
            return {
                "kind": "name",
                "text": self._spelled("call", sys.modules[kind.__module__].call),
            }
        if spelled := self._spelled(short, kind):
            return {"kind": "name", "text": spelled}
        parts = kind.__module__.split(".")
        for module in (".".join(parts[: at + 1]) for at in range(len(parts))):
            if module in sys.modules and vars(sys.modules[module]).get(short) is kind:
                return {"kind": "name", "text": short, "module": module}
        return {"kind": "name"}

    def _spelled(self, short: str, target: object) -> str:
        names = {name: own for name, own in self._names.items() if name.isidentifier()}
        if names.get(short, vars(builtins).get(short)) is target:
            return short
        # A module may publish it under another name, as `hashlib` does `openssl_sha1`.
        found = [
            (member != short, f"{name}.{member}")
            for name, module in names.items()
            if type(module) is ModuleType
            for member, own in vars(module).items()
            if own is target and (member == short or not member.startswith("_"))
        ]
        return min(found, key=lambda pair: pair[0])[1] if found else ""

    def beside(self, expected: Any, actual: Any, depth: int = 0) -> Datum:
        """The actual value in the expected one's terms, with the parts of that which hold."""
        if depth and are_equal(expected, actual):
            return self.datum(expected, depth)
        with suppress(Exception):
            if _is_approx(expected):
                return self.beside(expected.expected, _within(expected, actual), depth)
            actual = _converted(actual, type(expected))
            old, new = self._parts(expected), self._parts(actual)
            if old and new and old[0]["kind"] == new[0]["kind"] != "set" and depth < _DEEPEST:
                items = [
                    self.beside(_counterpart(old, new, at), item, depth + 1)
                    for at, item in enumerate(new[2])
                ]
                return self._whole(actual, *new, items)
        return self.datum(actual, depth)


class Arguments(dict[Any, Any]):
    """Those of a call, by position and by name."""

    def __init__(self, positional: Any, named: Mapping[str, Any]) -> None:
        super().__init__([*enumerate(positional), *named.items()])


def _other(value: object) -> Datum:
    identity = id(value) if _is_unique(value) else 0
    return {"kind": "other", "text": type(value).__name__, "identity": identity}


def _plain(number: float) -> float:
    return int(number) if isinstance(number, int) else float(number)


def _is_unique(value: object) -> bool:
    """Whether it equals only itself."""
    return not any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])


def _is_approx(value: object) -> bool:
    return type(value).__name__.startswith("Approx") and hasattr(value, "expected")


def _within(approx: Any, actual: Any) -> Any:
    """The actual value, rounded as far as the tolerance allows. Parts that hold are kept."""

    def near(old: Any, new: Any) -> Any:
        def accepts(number: Any) -> bool:
            return are_equal(sys.modules["pytest"].approx(number, approx.rel, approx.abs), new)

        return old if accepts(old) else rounded(new, old, accepts)

    old = approx.expected
    if isinstance(old, dict):
        return {key: near(old.get(key, 0), item) for key, item in actual.items()}
    if isinstance(old, (list, tuple)):
        return type(old)(map(near, [*old, *[0] * len(actual)], actual))
    return near(old, actual)


def _converted(actual: Any, kind: type) -> Any:
    """A URL that equals its text, say, is expected as text."""
    if kind in (list, int, float) and type(actual).__module__ == "numpy":
        return actual.tolist()
    if type(actual) is not kind and (kind in (str, dict, list, set) or issubclass(kind, enum.Enum)):
        is_plain = type(actual).__module__ == "builtins"
        # Anything else might be an iterator, or answer with a request.
        if issubclass(kind, enum.Enum) or not (is_plain or _is_unique(actual)):
            with suppress(Exception):
                if are_equal(actual, converted := kind(actual)):
                    return converted
    return actual


def _counterpart(old: tuple[Any, ...], new: tuple[Any, ...], at: int) -> Any:
    """The expected item that stands for an actual one. An object equal to nothing, if none does."""
    (_, old_keys, old_items), (_, keys, items) = old, new
    if keys:
        return old_items[old_keys.index(keys[at])] if keys[at] in old_keys else object()
    if len(old_items) == len(items):
        return old_items[at]
    near = sorted(range(len(old_items)), key=lambda other: abs(other - at))[:50]
    same = (old_items[other] for other in near if are_equal(old_items[other], items[at]))
    return next(same, old_items[near[0]] if near else object())


def _fields(value: Any) -> dict[Any, Any]:
    kind = type(value)
    if kind.__name__ == "_Call":
        return Arguments(value.args, value.kwargs)
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind) if field.init and field.compare]
    elif hasattr(kind, "__attrs_attrs__"):
        names = [field.name for field in kind.__attrs_attrs__ if field.init and field.eq]
    elif isinstance(value, tuple):
        names = getattr(kind, "_fields", [])
    else:
        names = getattr(kind, "__struct_fields__", None) or getattr(kind, "model_fields", [])
    return {name: getattr(value, name) for name in names}


def _is_default(kind: type, field: object, value: object) -> bool:
    with suppress(Exception):
        default = inspect.signature(kind).parameters[str(field)].default
        return type(default) is type(value) and are_equal(default, value)
    return False


def _arguments_in_repr(value: Any) -> Arguments | None:
    """Of a value that shows as `Decimal('1.5')`, if such a call gives an equal value."""
    kind = type(value)
    if _is_unique(value):
        return None
    with suppress(Exception):
        call: Any = ast.parse(repr(value), mode="eval").body
        if ast.unparse(call.func).rpartition(".")[2] == kind.__name__:
            named = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
            return Arguments(map(ast.literal_eval, call.args), named)
    return None
