"""Tells a patch that only takes a call or a guard out of action from one that computes anew."""

import re
from collections import Counter
from itertools import pairwise

from regreen_experts.symbols.rows import Words

_GUARDS = frozenset(
    {"if", "elif", "and", "or", "&&", "||", "raise", "throw", "assert", "with", "synchronized"}
)
_NO_CALLS = frozenset(
    {"return", "in", "not", "for", "while", "else", "yield", "await"}
    | {"str", "String", "format", "Sprintf", "to_string", "toString", "join"}
)


def taken_out(now: list[Words], patched: list[Words]) -> str:
    """The name of the call, or the guard's word; or an empty string."""
    had, has = _safeguards(now), _safeguards(patched)
    lost, gained = had - has, (has - had).keys() - _GUARDS
    if gained:
        return next((old for old in had for new in sorted(gained) if _is_inverse(old, new)), "")
    is_swapped = lost.keys() <= _GUARDS and has.total() >= had.total()
    if lost and not is_swapped:
        return min(lost, key=lambda word: word in _GUARDS)
    # A new way out that is an old statement without its call.
    for new in (row for row in patched if row not in now and len(row) > 3):
        for old in (row for row in now if row in patched and row[0] == new[0]):
            if not Counter(new) - Counter(old) and (
                left := _safeguards([old]) - _safeguards([new])
            ):
                return next(iter(left))
    return ""


def _safeguards(rows: list[Words]) -> Counter[str]:
    return Counter(
        word
        for row in rows
        for word, following in pairwise((*row, ""))
        if word in _GUARDS or (following == "(" and word.isidentifier() and word not in _NO_CALLS)
    )


def _is_inverse(old: str, new: str) -> bool:
    return new.lower() in (f"un{old.lower()}", re.sub("^en", "de", old.lower())) and new != old
