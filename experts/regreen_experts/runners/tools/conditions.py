"""The conditions under which code is built, and the switches that make one hold."""

from collections.abc import Collection, Iterator
from itertools import combinations
from typing import Literal

from msgspec import Struct

_MOST_SWITCHES = 12


class Combined(Struct, frozen=True):
    how: Literal["all", "any", "not"]
    parts: tuple["Condition", ...]


Condition = Combined | str | None
"""A string is a switch, such as a build tag. None is what the user can't choose, as the system."""


def missing_switches(condition: Condition, on: Collection[str]) -> tuple[str, ...]:
    """The fewest that must be turned on too. None are missing if no more would help."""
    off = [name for name in dict.fromkeys(_switches(condition)) if name not in on]
    sizes = range(len(off) + 1) if len(off) <= _MOST_SWITCHES else (0, 1, 2, len(off))
    choices = (more for size in sizes for more in combinations(off, size))
    return next((more for more in choices if _holds(condition, {*on, *more}) is not False), ())


def is_ruled_out(condition: Condition, on: Collection[str]) -> bool:
    return _holds(condition, on) is False


def _switches(condition: Condition) -> Iterator[str]:
    if isinstance(condition, str):
        yield condition
    elif condition:
        for part in condition.parts:
            yield from _switches(part)


def _holds(condition: Condition, on: Collection[str]) -> bool | None:
    if not isinstance(condition, Combined):
        return None if condition is None else condition in on
    values = {_holds(part, on) for part in condition.parts}
    deciding = condition.how != "all"
    value = deciding if deciding in values else None if None in values else not deciding
    return value if value is None or condition.how != "not" else not value
