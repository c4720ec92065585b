"""How one text became another, in whole words."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from msgspec import Struct

_MOST_PAIRS = 2_000_000


class Difference(Struct, frozen=True):
    """The old text's characters from `start` to `end` became the new one's from `low` to `high`."""

    start: int
    end: int
    low: int
    high: int


def words(text: str) -> list[str]:
    return re.findall(r"(?s)[^\W_]+|.", text)


def differences(old: str, new: str) -> list[Difference]:
    found = []
    for lines in _between(*(re.findall(r".*\n|.+", text) for text in (old, new))):
        before, after = words(old[lines.start : lines.end]), words(new[lines.low : lines.high])
        if len(before) * len(after) > _MOST_PAIRS:
            found.append(lines)
            continue
        for own in _between(before, after):
            start, low = lines.start, lines.low
            found.append(
                Difference(start + own.start, start + own.end, low + own.low, low + own.high)
            )
    return found


def _between(old: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    before, after = ([0, *accumulate(map(len, own))] for own in (old, new))
    for tag, start, end, low, high in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            yield Difference(before[start], before[end], after[low], after[high])


def moved(found: Sequence[Difference], start: int, end: int) -> tuple[int, int]:
    """Where a span of the old text is in the new one, without what was added at its ends."""
    low, high = start, end
    for own in found:
        if own.end <= start:
            low = start + own.high - own.end
        elif own.start <= start:
            low = own.low
        if own.start < end:
            high = own.high + max(0, end - own.end)
    return low, max(low, high)
