"""The traits of a value, such as "is None" or "is empty". None of the project's code is run."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

_SIGN = re.compile(r"[^a-zA-Z0-9]")
_MOST_CHARACTERS, _MOST_ITEMS = 200, 8
_HUGE = 1e9
# By id, because to hash or compare a class may call its metaclass.
_COLLECTIONS = frozenset(map(id, (list, tuple, set, frozenset, dict)))


def traits_of(value: Any) -> list[str]:
    kind = type(value)
    if value is None or kind is bool:
        return [f"is {value}"]
    name = kind.__name__
    if kind is str or kind is bytes:
        text = value[:_MOST_CHARACTERS]
        more = _of_text(text if kind is str else text.decode("latin-1")) if text else []
    elif kind is int or kind is float:
        return [
            f"is of type {name}",
            f"is {value!r}" if value in (0, 1) else f"is {_size(value)} {name}",
        ]
    elif id(kind) in _COLLECTIONS:
        more = _of_items(value) if value else []
    else:
        return [f"is of type {name}"]
    return [f"is of type {name}", *(more if value else [f"is an empty {name}"])]


def _size(number: float) -> str:
    if number > 0:
        return "a huge" if number > _HUGE else "a positive"
    return "a negative" if number < 0 else "an undefined"


def _of_text(text: str) -> list[str]:
    signs = (repr(own) if own < "\x7f" else "non-ASCII text" for own in set(_SIGN.findall(text)))
    return [f"holds {sign}" for sign in signs] + ["holds a capital"] * (text.lower() != text)


def _of_items(items: Any) -> list[str]:
    size = "one item" if len(items) == 1 else "several items"
    try:
        first = list(islice(items.values() if type(items) is dict else items, _MOST_ITEMS))
    except RuntimeError:  # Another thread is changing it.
        first = []
    kinds = {f"holds an item of type {type(own).__name__}" for own in first}
    return [f"is a {type(items).__name__} of {size}", *kinds]
