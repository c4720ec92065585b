"""Finds known values in a text: escaped, encoded, shortened with dots, or only in part."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import quote, quote_plus

from regreen_memory.masking.randomness import is_wordy

Span = tuple[int, int]

_PART = 8
"""The fewest characters that count as a part of a secret wherever they stand."""
_BESIDE_DOTS = 4
_DOTS = re.compile(r"(?<!\.)\.\.\.(?!\.)|…")
_LONGEST = 20_000


class Occurrences:
    def __init__(self, values: Iterable[str]) -> None:
        self._values = sorted(value[:_LONGEST] for value in values)

    @cached_property
    def _spellings(self) -> list[str]:
        return sorted({spelling for value in self._values for spelling in _spellings_of(value)})

    @cached_property
    def _encoded(self) -> list[str]:
        return sorted({core for value in self._values for core in _base64_of(value)})

    @cached_property
    def _parts(self) -> dict[str, list[tuple[str, int]]]:
        """For each shortest part, the spellings that have it, and where."""
        parts: dict[str, list[tuple[str, int]]] = {}
        for spelling in (*self._spellings, *self._encoded):
            for at in range(len(spelling) - _PART + 1):
                places = parts.setdefault(spelling[at : at + _PART], [])
                places += [(spelling, at)] if len(places) < 16 else []
        return parts

    def whole(self, text: str) -> Iterator[Span]:
        for spelling in (*self._spellings, *self._encoded):
            start = text.find(spelling)
            while start >= 0:
                end = start + len(spelling)
                if _stands_out(text, start, end):
                    yield start, end
                start = text.find(spelling, end)

    def parts(self, text: str) -> Iterator[Span]:
        """What is left of values in an assertion's diff, a shortened repr or a cut line."""
        if self._values:
            yield from self._long_parts(text)
            for dots in _DOTS.finditer(text):
                yield from self._beside(text, *dots.span())

    def _long_parts(self, text: str) -> Iterator[Span]:
        parts, reached = self._parts, 0
        for start in [at for at in range(len(text) - _PART + 1) if text[at : at + _PART] in parts]:
            if start + _PART <= reached:
                continue
            size, spelling = max(
                (_shared(text, start, spelling, at), spelling)
                for spelling, at in parts[text[start : start + _PART]]
            )
            reached = start + size
            # Words that a secret shares with prose or code, such as `password`, give nothing away.
            is_most = size >= 20 or (size >= 12 and 2 * size > len(spelling))
            if is_most or not is_wordy(text[start:reached].strip("'\"()[]{}")):
                yield start, reached

    def _beside(self, text: str, start: int, end: int) -> Iterator[Span]:
        """The start of a value before the dots, and its end after them."""
        before, after = text[max(0, start - 20) : start], text[end : end + 20]
        heads = [before[at:] for at in range(len(before)) if not before[at - 1 : at].isalnum()]
        tails = [after[:at] for at in range(len(after), 0, -1) if not after[at : at + 1].isalnum()]
        for spelling in self._spellings if heads or tails else ():
            head = next((len(each) for each in heads if spelling.startswith(each)), 0)
            tail = next((len(each) for each in tails if spelling.endswith(each)), 0)
            if head and head + tail >= _BESIDE_DOTS:
                yield start - head, start
            if tail and head + tail >= _BESIDE_DOTS:
                yield end, end + tail


def _shared(text: str, start: int, spelling: str, at: int) -> int:
    size, most = _PART, min(len(text) - start, len(spelling) - at)
    while size < most and text[start + size] == spelling[at + size]:
        size += 1
    return size


def _stands_out(text: str, start: int, end: int) -> bool:
    """A short, plain secret counts only as a word of its own, and a very short one as a value."""
    secret = text[start:end]
    if len(secret) >= 12 or not is_wordy(secret):
        return True
    before, after = text[max(0, start - 3) : start], text[end : end + 1]
    is_escape = re.search(r"(?:\\[nrt]|%[0-9A-F]{2})\Z", before)
    if re.match(r"\w", after) or (re.search(r"\w\Z", before) and not is_escape):
        return False
    is_common = len(secret) < 6 and (secret.isalpha() or secret.isdigit())
    return not is_common or before.endswith(("'", '"', "=", ":"))


def _spellings_of(value: str) -> set[str]:
    data = value.encode(errors="replace")
    escaped = {
        *(repr(value)[1:-1], repr(value + '"')[1:-2], repr(data)[2:-1]),
        *(json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]),
        json.dumps(value)[1:-1].replace("/", "\\/"),
    }
    return {
        value,
        *escaped,
        *(repr(once)[1:-1] for once in escaped),
        *(quote(data), quote(data, safe=""), quote_plus(data), html.escape(value)),
        *(() if is_wordy(value) else (value.lower(), value.upper())),
    }


def _base64_of(value: str) -> Iterator[str]:
    """Base64 spells a value in one of three ways, by how many bytes stand before it."""
    data = value.encode(errors="replace")
    for shift in range(3):
        # The characters at both ends also depend on the neighbours, as on the user in `user:key`.
        first, end = -(-shift * 4 // 3), (shift + len(data)) * 4 // 3
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            if len(core := encode(bytes(shift) + data).decode()[first:end]) >= _PART:
                yield core
