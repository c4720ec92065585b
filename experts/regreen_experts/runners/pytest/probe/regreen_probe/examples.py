"""The output of a doctest's example, in the shape of the one that it replaces."""

from __future__ import annotations

import re
from difflib import SequenceMatcher


def in_shape_of(want: str, got: str) -> str:
    """`got`, with the ellipses and the spacing of `want` wherever its words still hold."""
    old, new = re.findall(r"(\S+)(\s*)", want), re.findall(r"(\S+)(\s*)", got)
    before, after = ([word for word, _ in own] for own in (old, new))
    parts = [want[: len(want) - len(want.lstrip())]]
    for _, start, end, low, high in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        was, now = old[start:end], new[low:high]
        if _accepts(" ".join(before[start:end]), " ".join(after[low:high])):
            parts += map("".join, was)
        elif len(was) == len(now):
            parts += [(a if _accepts(a, b) else b) + gap for (a, gap), (b, _) in zip(was, now)]
        else:
            parts += map("".join, now)
    return "".join(parts)


def _accepts(old: str, new: str) -> bool:
    return re.fullmatch(".*".join(map(re.escape, old.split("..."))), new) is not None
