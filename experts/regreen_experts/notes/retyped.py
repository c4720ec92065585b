"""Finds a rejected solution that has been typed again, whatever its layout and comments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct, structs

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import split_lines
from regreen_experts.notes.anchors import namesakes
from regreen_experts.symbols import Symbol, SymbolIndex, language_of
from regreen_experts.symbols.languages import language_for
from regreen_memory import Hunk, Note, Recalled

# A diff's lines are no program, so no parser can read them. Both sides are read line by line.
_TOKEN = re.compile(r"""#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[^\s,\\]""")

_COMMENT_OR_SEMICOLON = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|//.*|/\*.*?\*/|;""")

_Words = tuple[str, ...]


class Retyped(Struct, frozen=True):
    note: Note
    line: int
    end_line: int


def retyped(
    index: SymbolIndex, file: str, placed: Mapping[Symbol, Sequence[Recalled]]
) -> list[Retyped]:
    """`placed` holds the notes on the symbols of `file`."""
    homes: dict[str, tuple[Note, list[Symbol]]] = {}
    for symbol, notes in placed.items():
        for each in notes:
            if each.note.kind in ("rejected_solution", "case") and each.note.status == "active":
                homes.setdefault(each.note.id, (each.note, []))[1].append(symbol)
    found = [
        Retyped(note, *span)
        for note, symbols in homes.values()
        for span in _spans(index, file, note, symbols)
    ]
    # A fix that was accepted may well contain one that was rejected for being half of it.
    accepted = [each for each in found if each.note.kind == "case"]
    return [
        each
        for each in found
        if each.note.kind != "case" and not any(_overrules(case, each) for case in accepted)
    ]


def _overrules(case: Retyped, rejected: Retyped) -> bool:
    dates = [note.updated or note.created for note in (case.note, rejected.note)]
    is_older = dates[0] is not None and dates[1] is not None and dates[0] < dates[1]
    return not is_older and case.line <= rejected.end_line and rejected.line <= case.end_line


def _spans(index: SymbolIndex, file: str, note: Note, homes: list[Symbol]) -> list[tuple[int, int]]:
    """Where this file has the note's change. Empty unless the whole of it has been made."""
    hunks = [structs.replace(hunk, lines=_plain(file, hunk.lines)) for hunk in note.hunks]
    hunks = [hunk for hunk in hunks if _words(hunk.before) != _words(hunk.after)]
    # What stands outside any symbol, such as an import, only serves the rest.
    hunks = [hunk for hunk in hunks if hunk.symbol] or hunks
    has_moved = all(hunk.file != file for hunk in hunks)
    spans = []
    for hunk in hunks:
        is_here = has_moved or hunk.file == file
        named = namesakes(index, file if is_here else hunk.file, hunk.symbol)
        symbols = [s for s in named if s in homes] or named or (homes if is_here else [])
        span = next(filter(None, (_find(index, symbol, hunk) for symbol in symbols)), None)
        if span is None:
            return []
        spans += [span] if is_here else []
    return spans


def _find(index: SymbolIndex, symbol: Symbol, hunk: Hunk) -> tuple[int, int] | None:
    try:
        code = _Code(_plain(symbol.file, split_lines(index.text(symbol))))
    except RegreenError:
        return None
    changed = [at for at, line in enumerate(hunk.lines) if line[0] != " "]
    core = Hunk("", "", hunk.lines[changed[0] : changed[-1] + 1])
    above, below = (
        [words for line in lines if (words := _words([line[1:]]))]
        for lines in (hunk.lines[: changed[0]][::-1], hunk.lines[changed[-1] + 1 :])
    )
    new = _words(core.after)
    if _words(core.before) and code.holds(_words(hunk.before)):
        return None
    # The new lines may have stood nearby all along, and then it takes more context to tell.
    anyway = (fit for fit, _ in _Code(hunk.before).fits(new, above, below))
    needed = max(min(2, len(above) + len(below)), max(anyway, default=-1) + 1)
    fit, at = max(code.fits(new, above, below), default=(-1, 0))
    if fit < needed:
        return None
    if language_for(symbol.file).is_indented:
        before = _words([line[1:] for line in hunk.lines[: changed[0]]])
        if not code.nests_like(_Code(hunk.after), len(before), len(new), at):
            return None
    first, last = (at, at + len(new) - 1) if new else (max(at - 1, 0),) * 2
    return symbol.line + code.rows[first], symbol.line + code.rows[last]


def _plain(file: str, lines: Sequence[str]) -> tuple[str, ...]:
    """Where comments start with `//`: without them, semicolons, or a `#` to be taken for one."""
    if (language := language_of(file)) is None or language.comment != "//":
        return tuple(lines)
    return tuple(_COMMENT_OR_SEMICOLON.sub(r"\1", line).replace("#", "_") for line in lines)


def _words(lines: Sequence[str]) -> _Words:
    tokens = (token for line in lines for token in _TOKEN.findall(line.rstrip("\r\n")))
    return tuple(token.replace("'", '"') for token in tokens if token[0] != "#")


class _Code:
    def __init__(self, lines: Sequence[str]) -> None:
        found = [(word, row) for row, line in enumerate(lines) for word in _words([line])]
        self.words = tuple(word for word, _ in found)
        self.rows = [row for _, row in found]
        self._indents = [len(lines[row]) - len(lines[row].lstrip()) for row in self.rows]

    def holds(self, words: _Words) -> bool:
        """Whether these stand here as whole lines."""
        return any(self._breaks(at) and self._breaks(at + len(words)) for at in self._places(words))

    def fits(
        self, new: _Words, above: list[_Words], below: list[_Words]
    ) -> Iterator[tuple[int, int]]:
        """Each place of `new`, after the number of lines of context that are next to it there."""
        for start in self._places(new):
            end = start + len(new)
            over = _run(self.words[:start][::-1], [words[::-1] for words in above])
            under = _run(self.words[end:], below)
            if new:
                # A neighbour may have been edited since. If it was pushed away, the fix is another.
                is_apart = any(
                    not touching and (not self._breaks(edge) or (lines and self.holds(lines[0])))
                    for touching, edge, lines in ((over, start, above), (under, end, below))
                )
            else:
                is_apart = not over or not (under if below else end == len(self.words))
            if not is_apart:
                yield over + under, start

    def nests_like(self, other: "_Code", start: int, size: int, at: int) -> bool:
        """Whether the words at `start` there, which stand at `at` here, are in the same blocks."""
        shift = at - start
        lines = [own for own in range(len(other.words)) if other._breaks(own)]
        for one, two in pairwise(lines):
            is_shared = (
                start <= two <= start + size
                and one + shift >= 0
                and self.words[one + shift : two + shift + 1] == other.words[one : two + 1]
                and self._breaks(one + shift)
                and self._breaks(two + shift)
            )
            if is_shared and self._step(one + shift, two + shift) != other._step(one, two):
                return False
        return True

    def _step(self, one: int, two: int) -> int:
        """In, out or level, whatever the width of an indent."""
        return max(-1, min(1, self._indents[two] - self._indents[one]))

    def _places(self, words: _Words) -> Iterator[int]:
        size = len(words)
        return (
            at for at in range(len(self.words) - size + 1) if self.words[at : at + size] == words
        )

    def _breaks(self, at: int) -> bool:
        return at in (0, len(self.rows)) or self.rows[at - 1] != self.rows[at]


def _run(words: _Words, lines: list[_Words]) -> int:
    """How many of these lines `words` starts with."""
    done = 0
    for count, line in enumerate(lines):
        if words[done : done + len(line)] != line:
            return count
        done += len(line)
    return len(lines)
