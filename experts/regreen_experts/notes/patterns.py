"""A past fix as a pattern whose names are holes, and the places in a function that it fits."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from regreen_experts.notes.code_words import Role, Word, is_name, words_in
from regreen_experts.symbols import Language
from regreen_memory import Hunk

Names = dict[tuple[Role, bytes], bytes]
"""What each of the pattern's names is called here."""

_PUNCTUATION = frozenset(bytes([sign]) for sign in b'()[]{},.:;"')


class Part(Struct, frozen=True):
    """One change. Within a line, `head` and `tail` are the words of it that stay."""

    above: tuple[bytes, ...]
    """Lines of context, the nearest first, as are those below."""
    below: tuple[bytes, ...]
    removed: tuple[bytes, ...]
    added: tuple[bytes, ...]
    """Whole lines, or the one piece of text between the head and the tail."""
    old: tuple[bytes, ...]
    """The words that go."""
    head: tuple[bytes, ...] = ()
    tail: tuple[bytes, ...] = ()
    is_inline: bool = False


class Fit(Struct, frozen=True):
    """Where a part fits: in place of the words from `start` up to `end`."""

    part: Part
    start: int
    end: int
    names: Names
    agreeing: dict[int, float]
    """The words that are evidence for the fit, with their weights. A name that fills a hole for
    the first time is none, because any name would."""
    is_whole: bool
    """Whether the changed lines agree from end to end."""
    lines_above: int
    lines_below: int


def parts_of(language: Language, hunk: Hunk) -> Iterator[Part]:
    """The changes to code, without those to blank lines and comments."""
    before = [line.encode() for line in hunk.before]
    at = 0
    for is_kept, group in groupby(hunk.lines, lambda line: line[0] == " "):
        lines = [line.encode() for line in group]
        removed, added = ([own[1:] for own in lines if own[0] == mark] for mark in b"-+")
        # A comment speaks of the function that it was written for, in that one's names.
        added = [line for line in added if not _is_comment(language, line)]
        end = at + (len(lines) if is_kept else len(removed))
        while removed and _is_comment(language, removed[-1]):
            removed.pop()
        while removed and _is_comment(language, removed[0]):
            removed, at = removed[1:], at + 1
        changes = [(removed, added)]
        if len(removed) == len(added):
            pairs = [([old], [new]) for old, new in zip(removed, added, strict=True)]
            changes = pairs if all(_is_inline(language, *pair) for pair in pairs) else changes
        for old, new in () if is_kept else changes:
            above, below = (
                tuple(line for line in side if words_in(language, line))
                for side in (before[:at][::-1], before[at + len(old) :])
            )
            if part := _part(language, above, below, old, new):
                yield part
            at += len(old)
        at = end


def _is_comment(language: Language, line: bytes) -> bool:
    return bool(line.strip()) and not words_in(language, line)


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip())]


def _is_inline(language: Language, old: Sequence[bytes], new: Sequence[bytes]) -> bool:
    if len(old) != 1 or len(new) != 1 or indent_of(old[0]) != indent_of(new[0]):
        return False
    return bool(words_in(language, old[0]) and words_in(language, new[0]))


def _part(
    language: Language,
    above: tuple[bytes, ...],
    below: tuple[bytes, ...],
    old: Sequence[bytes],
    new: Sequence[bytes],
) -> Part | None:
    was, now = ([w for line in side for w in words_in(language, line)] for side in (old, new))
    texts = tuple(word.text for word in was)
    if not _is_inline(language, old, new):
        return Part(above, below, (*old,), (*new,), texts) if was or now else None
    # The spaces count too, as they may be inside a string.
    first, second = old[0][: was[-1].end], new[0][: now[-1].end]
    if first == second:
        return None
    most, head, tail = min(len(was), len(now)), 0, 0
    while head < most and first[: was[head].end] == second[: now[head].end]:
        head += 1
    while head + tail < most and first[was[~tail].start :] == second[now[~tail].start :]:
        tail += 1
    piece = second[now[head - 1].end if head else now[0].start : now[-tail].start if tail else None]
    end = len(was) - tail
    return Part(above, below, (*old,), (piece,), texts[head:end], texts[:head], texts[end:], True)


class Function:
    """The words of one function of today's code."""

    def __init__(self, language: Language, data: bytes, words: Sequence[Word]) -> None:
        self.language = language
        self.words = words
        self.variables = list(
            dict.fromkeys(w.text for w in words if w.role == "variable" and not w.is_called)
        )
        gaps = pairwise(words)
        inner = (at for at, (a, b) in enumerate(gaps, 1) if b"\n" in data[a.end : b.start])
        self._edges = {0, *inner, len(words)}

    def fits(self, part: Part, names: Names, first: int = 0) -> Iterator[Fit]:
        for start in range(first, len(self.words) - len(part.old) + 1):
            if (part.is_inline or start in self._edges) and (fit := self._fit(part, names, start)):
                yield fit

    def _fit(self, part: Part, known: Names, start: int) -> Fit | None:
        names, end = dict(known), start + len(part.old)
        agreeing: dict[int, float] = {}

        def take(texts: Sequence[bytes], at: int) -> bool:
            """Agree on all of these words, or on none."""
            found = self._agreement(texts, at, names)
            if found:
                names.update(found[0])
                agreeing.update(found[1])
            return found is not None

        low, high = start, end
        if not take(part.old, start):
            return None
        while start - low < len(part.head) and take([part.head[low - start - 1]], low - 1):
            low -= 1
        while high - end < len(part.tail) and take([part.tail[high - end]], high):
            high += 1
        begins = start - low == len(part.head) and low in self._edges
        ends = high - end == len(part.tail) and high in self._edges
        if not ((begins or low < start) and (ends or high > end)):
            return None
        above = below = 0
        for texts in map(self._texts, part.above if begins else ()):
            if (low := low - len(texts)) not in self._edges or not take(texts, low):
                break
            above += 1
        for texts in map(self._texts, part.below if ends else ()):
            if (high := high + len(texts)) not in self._edges or not take(texts, high - len(texts)):
                break
            below += 1
        if not (part.is_inline or part.old or above or below):
            return None
        return Fit(part, start, end, names, agreeing, begins and ends, above, below)

    def _texts(self, line: bytes) -> list[bytes]:
        return [word.text for word in words_in(self.language, line)]

    def _agreement(
        self, texts: Sequence[bytes], start: int, known: Names
    ) -> tuple[Names, dict[int, float]] | None:
        if start < 0 or start + len(texts) > len(self.words):
            return None
        new: Names = {}
        weights = {}
        for at, text in enumerate(texts, start):
            word = self.words[at]
            called = new.get((word.role, text)) or known.get((word.role, text))
            if not word.role or called:
                if word.text != (called or text):
                    return None
            elif word.text == text or self._may_fill(word, text):
                taken = (known | new).items()
                if any(role == word.role and own == word.text for (role, _), own in taken):
                    return None
                new[word.role, text] = word.text
            else:
                return None
            if called or word.text == text:
                weights[at] = 0.5 if text in _PUNCTUATION else 1.0
        return new, weights

    def _may_fill(self, word: Word, hole: bytes) -> bool:
        """What is called gives the code its meaning, unless it is one of the function's own."""
        is_own = word.role == "variable" and word.text in self.variables
        return (is_own or not word.is_called) and is_name(self.language, hole)
