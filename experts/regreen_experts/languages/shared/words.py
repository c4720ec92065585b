"""Names and code as text: how alike two are, which a message holds, and how to quote one."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    """The words in names: `parseURLs` and `parse_url` share one."""
    found = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", text)
    return frozenset(word.lower().removesuffix("s") for word in found if len(word) > 1)


@lru_cache(maxsize=65536)
def likeness(one: str, other: str) -> float:
    """From 0 to 1: shared words, or a spelling that is nearly the same."""
    a, b = words(one), words(other)
    shared = len(a & b) / len(a | b) if a and b else 0.0
    if abs(len(one) - len(other)) > 3 or len(set(one.lower()) ^ set(other.lower())) > 4:
        return shared
    spelling = SequenceMatcher(None, one.lower(), other.lower()).ratio()
    return max(shared, spelling if spelling >= 0.65 else 0.0)


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items both begin with."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def brief(code: str) -> str:
    text = " ".join(code.split()) if "\n" in code or "\r" in code else code
    return f"`{text}`" if len(text) <= 70 else f"`{text[:66]} ...`"


def names_matching(pattern: str, message: str) -> list[str]:
    """What the pattern's groups find, each name once. A match fills only one of its groups."""
    return list(dict.fromkeys(each[each.lastindex or 0] for each in re.finditer(pattern, message)))
