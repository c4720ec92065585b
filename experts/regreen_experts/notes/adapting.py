"""Makes a past fix into patches for another function, under that function's names."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.notes.code_words import Word, code_words
from regreen_experts.notes.patterns import Fit, Function, Names, Part, indent_of, parts_of
from regreen_experts.notes.replay import spliced
from regreen_experts.symbols import Language, Symbol, SymbolIndex, language_of
from regreen_memory import Note
from regreen_memory.masking import MASK

_MOST_LINES, _MOST_PARTS, _MOST_GUESSES = 24, 4, 120
_IMPORT = re.compile(r"(import|from|use) |.*\brequire\(")

_Splice = tuple[int, int, bytes]


class Pattern(Struct, frozen=True):
    note: Note
    language: Language
    parts: tuple[Part, ...]
    imports: tuple[str, ...]
    """The lines that the fix added at the top of its file."""


def pattern_of(note: Note) -> Pattern | None:
    """None unless the note's diff is a small change to one symbol, and any imports for it."""
    hunks = note.hunks
    language = language_of(hunks[0].file) if hunks else None
    if language is None or sum(len(h.added) + len(h.removed) for h in hunks) > _MOST_LINES:
        return None
    # Other code has no secret to put in a mask's place.
    if any(MASK.search(line) for hunk in hunks for line in hunk.added):
        return None
    imports = [
        hunk
        for hunk in hunks
        if not (hunk.symbol or hunk.removed) and all(map(_IMPORT.match, filter(None, hunk.added)))
    ]
    changes = [hunk for hunk in hunks if hunk not in imports]
    parts = tuple(part for hunk in changes for part in parts_of(language, hunk))
    if (
        len({(hunk.file, hunk.symbol) for hunk in changes}) != 1
        or not 0 < len(parts) <= _MOST_PARTS
    ):
        return None
    return Pattern(note, language, parts, tuple(line for h in imports for line in h.added if line))


class Placement(Struct, frozen=True):
    """A place for each of a pattern's parts."""

    pattern: Pattern
    target: "Target"
    fits: tuple[Fit, ...]

    @property
    def weight(self) -> float:
        """How much of the code agrees with the pattern, in words."""
        return sum({at: own for fit in self.fits for at, own in fit.agreeing.items()}.values())

    @property
    def is_whole(self) -> bool:
        return all(fit.is_whole for fit in self.fits)

    def patches(self) -> Iterator[Patch]:
        """First with the names that the code around it settles, then with guesses for the rest."""
        return self.target.patches(self)


def target_of(index: SymbolIndex, symbol: Symbol) -> "Target | None":
    language = language_of(symbol.file)
    try:
        return Target(index, symbol, language) if language else None
    except RegreenError:
        return None


class Target:
    """A function that patterns are fitted to. Offsets are bytes, with plain line ends."""

    def __init__(self, index: SymbolIndex, symbol: Symbol, language: Language) -> None:
        self.symbol = symbol
        self._outline = index.outline(symbol.file)
        self._text = index.sources.read(symbol.file)
        lines = [line.rstrip("\r\n").encode() + b"\n" for line in split_lines(self._text)]
        self._data = b"".join(lines)
        start, end = (sum(map(len, lines[:last])) for last in (symbol.line - 1, symbol.end_line))
        found = code_words(language, self._data, start, end)
        self._comments = found.comments
        self._function = Function(language, self._data, found.words)
        self._texts = {word.text for word in found.words}

    def placements(self, pattern: Pattern) -> Iterator[Placement]:
        first, *others = pattern.parts
        signs = {word for part in pattern.parts for word in part.old if not re.match(rb"\w", word)}
        if pattern.language != self._function.language or not all(
            sign in self._texts for sign in signs if sign.isascii() and b"$" not in sign
        ):
            return
        for fit in self._function.fits(first, {}):
            fits = [fit]
            for part in others:
                last = fits[-1]
                later = self._function.fits(part, last.names, max(last.end, last.start + 1))
                if not (best := max(later, key=lambda f: sum(f.agreeing.values()), default=None)):
                    break
                fits.append(best)
            else:
                yield Placement(pattern, self, tuple(fits))

    def patches(self, placement: Placement) -> Iterator[Patch]:
        data, spans, done = b"", [], 0
        for fit in placement.fits:
            start, end, text = self._splice(fit)
            removed = b"\n".join(fit.part.removed)
            lost = (c for c in self._comments if start <= c.start < end and c.text not in removed)
            if start < done or any(lost):
                return
            data += self._data[done:start]
            spans.append((len(data), len(data) + len(text)))
            data, done = data + text, end
        data += self._data[done:]
        language = self._function.language
        added = [word for span in spans for word in code_words(language, data, *span).words]
        namings = self._namings(placement.fits[-1].names, added)
        for names in islice(_with_keywords(namings, added), _MOST_GUESSES):
            named = data
            for word in reversed(added):
                if name := names.get((word.role, word.text)):
                    named = named[: word.start] + name + named[word.end :]
            yield self._patch(named.decode(), placement.pattern.imports)

    def _namings(self, names: Names, added: Sequence[Word]) -> Iterator[Names]:
        """A name that only the new lines use is a new one, a global, or one of this function's."""
        taken = {own for (role, _), own in names.items() if role == "variable"}
        free = [name for name in self._function.variables if name not in taken]
        outer = {each.name.encode() for each in self._outline.symbols}
        unknown = dict.fromkeys(
            word.text
            for word in sorted(added, key=lambda word: word.is_called)
            if word.role == "variable"
            and (word.role, word.text) not in names
            and word.text not in (*free, *outer)
            and not word.text[:1].isupper()
        )
        names = names | {("variable", name): name + b"2" for name in unknown if name in taken}
        for count in range(3):
            for holes in combinations(unknown, count):
                for guess in permutations(free, count):
                    yield names | {("variable", h): g for h, g in zip(holes, guess, strict=True)}

    def _splice(self, fit: Fit) -> _Splice:
        part, words = fit.part, self._function.words
        if part.is_inline:
            start = words[fit.start - 1].end if part.head else words[fit.start].start
            end = words[fit.end].start if part.tail else words[fit.end - 1].end
            return start, end, part.added[0]
        if part.old:
            start, end = self._line(fit.start)[0], self._line(fit.end - 1)[1]
            theirs, at = next(line for line in part.removed if line.strip()), fit.start
        else:
            start = end = (
                self._line(fit.start - 1)[1] if fit.lines_above else self._line(fit.end)[0]
            )
            theirs, at = (
                (part.below[0], fit.start) if fit.lines_below else (part.above[0], fit.start - 1)
            )
        ours = indent_of(self._data[slice(*self._line(at))])
        lines = (_indented(line, indent_of(theirs), ours) + b"\n" for line in part.added)
        return start, end, b"".join(lines)

    def _line(self, at: int) -> tuple[int, int]:
        """The span of the line that a word stands on."""
        word = self._function.words[at]
        return self._data.rfind(b"\n", 0, word.start) + 1, self._data.index(b"\n", word.end) + 1

    def _patch(self, text: str, imports: Sequence[str]) -> Patch:
        file, lines = self.symbol.file, split_lines(text)
        if missing := [line + "\n" for line in imports if line + "\n" not in lines]:
            first = min((each.line for each in self._outline.symbols), default=self.symbol.line)
            whole = re.compile(r"(import|from|use) [^({\\]*$")
            at = max((n for n, s in enumerate(lines[: first - 1], 1) if whole.match(s)), default=0)
            at = at or first - 1
            lines[at:at] = missing
        hunks = Change(file, self._data.decode(), "".join(lines)).hunks()
        splices = ((hunk.start, hunk.end, tuple(own[:-1] for own in hunk.lines)) for hunk in hunks)
        return Patch((spliced(file, self._text, splices),))


def _with_keywords(namings: Iterator[Names], added: Sequence[Word]) -> Iterator[Names]:
    """In `f(size=size)` the keyword is either the callee's own, or goes by the variable's name."""
    passed = [
        keyword.text
        for keyword, sign, value in zip(added, added[1:], added[2:], strict=False)
        if (keyword.role, sign.text, value.text) == ("", b"=", keyword.text)
    ]
    for names in namings:
        yield names
        if renamed := [name for name in passed if names.get(("variable", name), name) != name]:
            yield names | {("", name): names["variable", name] for name in renamed}


def _indented(line: bytes, theirs: bytes, ours: bytes) -> bytes:
    """A line of the note, moved as far as from their indentation to ours."""
    if not line.strip():
        return b""
    width = sum(
        sign * len(indent.expandtabs(4))
        for sign, indent in ((1, indent_of(line)), (-1, theirs), (1, ours))
    )
    has_tabs = b"\t" in (ours or indent_of(line))
    return (b"\t" * (width // 4) if has_tabs else b" " * width) + line.lstrip()
