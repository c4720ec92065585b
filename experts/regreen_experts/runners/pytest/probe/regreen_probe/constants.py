"""Finds the named constants that a test could expect in place of the ones that it names."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from regreen_probe.places import project_file

_DOTTED = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+")
_PLAIN = (int, float, str, bytes, bool, type(None))
_MOST_PARTS = 200


def siblings(
    text: str, names: Mapping[str, Any], expected: Any, actual: Any
) -> Iterator[tuple[str, str, Any]]:
    """A dotted name in `text` for an expected part, one beside it for an actual part, and that."""
    old, new = _parts(expected), _parts(actual)
    for dotted in dict.fromkeys(_DOTTED.findall(text)):
        path = dotted.split(".")
        values = _along(names, path)
        if len(values) < len(path) or not any(_is_same(values[-1], own) for own in old):
            continue
        for depth, holder in enumerate(values, 1):
            for name, value in _members(holder).items():
                is_wanted = not name.startswith("_") and any(_is_same(value, own) for own in new)
                if is_wanted and (type(value) not in _PLAIN or _is_kin(holder, name, path[-1])):
                    yield dotted, ".".join([*path[:depth], name]), value


def _parts(value: Any) -> list[Any]:
    found = [value]
    for own in found:
        if type(own) in (list, tuple, dict) and len(found) < _MOST_PARTS:
            found += own.values() if type(own) is dict else own
    return found[:_MOST_PARTS]


def _along(names: Mapping[str, Any], path: list[str]) -> list[Any]:
    """The value after each step. No property is asked, since that might run anything."""
    values = []
    for step in path:
        if step not in names:
            break
        values.append(names[step])
        names = _members(values[-1])
    is_static = values and isinstance(values[0], (ModuleType, type))
    return values if is_static else []


def _members(holder: Any) -> dict[str, Any]:
    with suppress(Exception):
        return dict(vars(holder))
    return {}


def _is_same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) and type(one) in _PLAIN and one == other)


def _is_kin(holder: Any, name: str, other: str) -> bool:
    """Two numbers or texts of the project's may be equal by chance, as a fee and a limit."""
    module = sys.modules.get(_members(holder).get("__module__", ""), holder)
    file = _members(module).get("__file__")
    is_own = not isinstance(module, ModuleType) or (file and project_file(file))
    is_alike = name.isupper() == other.isupper()
    return is_alike and (not is_own or name.partition("_")[0] == other.partition("_")[0])
