"""Finds what an old commit changed in today's code. If that is gone, so is its lesson."""

from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.sources import split_lines
from regreen_experts.learning.history.commits import Commit, is_source
from regreen_experts.learning.history.surviving_lines import (
    DISTINCTIVE,
    LEAST_SURVIVING,
    File,
    Rows,
    joined,
)
from regreen_experts.learning.lines import defines, size, statements
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.notes.fingerprints import fingerprint, likeness
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code
from regreen_experts.symbols.languages import language_for
from regreen_experts.vcs.git import Git
from regreen_memory import Anchor, Hunk

_MOST_FUNCTIONS = 3
_LIKE = 0.35
_MOST_FILES_SEARCHED = 2000


class Placed(Struct, frozen=True):
    hunks: tuple[Hunk, ...]
    """Those that change code, each with today's function if it still stands in one."""
    functions: tuple[Symbol, ...]
    """The most changed first."""
    anchors: tuple[Anchor, ...]


class CurrentCode:
    def __init__(self, index: SymbolIndex, git: Git) -> None:
        self.index = index
        self._git = git
        self._text = cache(self._read)
        self._file = cache(lambda file: File(file, self._text(file)))

    def place(self, hunks: Iterable[Hunk]) -> Placed | None:
        """None unless most of the change still stands, within a few functions."""
        moved = map(self._followed, filter(_changes_code, hunks))
        found = [(hunk, self._file(hunk.file).find(hunk)) for hunk in moved]
        found = [(h, rows) for h, rows in found if not self._file(h.file).is_prose(rows)]
        standing = sum(size(hunk) for hunk, rows in found if rows)
        if not standing or standing < LEAST_SURVIVING * sum(size(hunk) for hunk, _ in found):
            return None
        kept, weights = _by_function(self.index, found)
        if not 0 < len(weights) <= _MOST_FUNCTIONS:
            return None
        return Placed(kept, weights, tuple(anchor_of(self.index, own) for own in weights))

    def place_by_name(self, commit: Commit) -> Placed | None:
        """For functions that have changed since, but are much the same. The anchors are stale."""
        if not all(map(self._text, commit.files)):
            return None
        # This rules out the most, before any old file is read and parsed.
        if not any(_is_left([hunk], self._file(hunk.file).rows) for hunk in commit.hunks):
            return None
        blobs = {file: self._git.blob(commit.id, commit.names[file]) for file in commit.files}
        texts = {file: (data or b"").decode("utf-8-sig", "replace") for file, data in blobs.items()}
        then = SymbolIndex(self.index.sources.with_buffers(texts))
        files = {file: File(file, text) for file, text in texts.items()}
        found = [(h, files[h.file].find(h)) for h in filter(_changes_code, commit.hunks)]
        kept, olds = _by_function(then, [(h, r) for h, r in found if not files[h.file].is_prose(r)])
        heirs = tuple(
            heir
            for old in olds
            if (heir := self.index.outline(old.file).named(old.name))
            and likeness(fingerprint(then, old), fingerprint(self.index, heir)) >= _LIKE
            and _is_left([hunk for hunk in kept if hunk.symbol == old.name], self._lines(heir))
        )
        if not 0 < len(heirs) == len(olds) <= _MOST_FUNCTIONS:
            return None
        return Placed(kept, heirs, tuple(anchor_of(then, old) for old in olds))

    def holds(self, symbol: Symbol, lines: Sequence[str]) -> bool:
        """Whether a function has each of these lines."""
        return set(statements(symbol.file, lines)) <= self._lines(symbol)

    def _lines(self, symbol: Symbol) -> set[str]:
        return set(statements(symbol.file, split_lines(self.index.text(symbol))))

    def _followed(self, hunk: Hunk) -> Hunk:
        """git sees no rename when a file is split, so its code is looked for in all others."""
        longest = max(statements(hunk.file, hunk.added), key=len, default="")
        if len(longest) < DISTINCTIVE or self._text(hunk.file):
            return hunk
        homes = [file for file in self._sources if longest in self._file(file).rows]
        return replace(hunk, file=homes[0]) if len(homes) == 1 else hunk

    @cached_property
    def _sources(self) -> list[str]:
        files = [file for file in self.index.files if is_source(file) and not is_test_code(file)]
        return files if len(files) <= _MOST_FILES_SEARCHED else []

    def _read(self, file: str) -> str:
        """Empty if the file is gone, or has become a link."""
        sources = self.index.sources
        return self.index.read(file) if sources.relative(sources.root / file) == file else ""


def _is_left(hunks: list[Hunk], today: Container[str]) -> bool:
    """Whether a good part of the code in and around these changes is among today's lines."""
    lines = {own for hunk in hunks for own in statements(hunk.file, hunk.after)}
    return sum(len(own) for own in lines if own in today) > _LIKE * sum(map(len, lines))


def _changes_code(hunk: Hunk) -> bool:
    return joined(hunk.file, hunk.before) != joined(hunk.file, hunk.after)


def _by_function(
    index: SymbolIndex, found: list[tuple[Hunk, Rows]]
) -> tuple[tuple[Hunk, ...], tuple[Symbol, ...]]:
    """The hunks outside tests, with their functions' names, and those, the most changed first."""
    kept, weights = [], dict[Symbol, int]()
    for hunk, rows in found:
        symbols = {index.outline(hunk.file).at(row) for row in rows}
        if rows and index.outline(hunk.file).is_test_line(rows[0]):
            continue
        symbol = symbols.pop() if len(symbols) == 1 else None
        if symbol and size(hunk) and _is_inside(hunk, rows, symbol) and _has_a_name(index, symbol):
            weights[symbol] = weights.get(symbol, 0) + size(hunk)
            hunk = replace(hunk, symbol=symbol.name)
        kept.append(hunk)
    return tuple(kept), tuple(sorted(weights, key=lambda own: -weights[own]))


def _is_inside(hunk: Hunk, rows: Rows, symbol: Symbol) -> bool:
    """A function that came or went as a whole had no fault, nor had the one above it."""
    if symbol.kind != "function":
        return False
    if not hunk.removed:
        return not rows[0] <= symbol.name_line <= rows[-1]
    is_indented = all(line[:1].isspace() for line in hunk.removed if line)
    return bool(hunk.added) or (is_indented and not defines(hunk.removed))


def _has_a_name(index: SymbolIndex, symbol: Symbol) -> bool:
    """One that leads back to it. A getter and its setter may share theirs; many a `get` can't."""
    namesakes = [own for own in index.outline(symbol.file).symbols if own.name == symbol.name]
    is_in_force = symbol == namesakes[-1] and not language_for(symbol.file).has_overloads
    return len(namesakes) <= 2 or is_in_force
