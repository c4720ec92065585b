"""Makes a note's diff into a patch for today's code. Only masks may differ from its lines."""

from collections.abc import Iterable

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.notes.anchors import resolve
from regreen_experts.symbols import SymbolIndex
from regreen_memory import Anchor, Hunk, Note
from regreen_memory.masking.masks import filled, hidden_in

_MOST_CONTEXT = 10

_Splice = tuple[int, int, tuple[str, ...]]


def replayed(index: SymbolIndex, note: Note) -> Patch | None:
    """None unless every hunk has its one place."""
    symbols = {
        hunk: resolve(index, _anchor(note, hunk), anywhere=True)
        for hunk in note.hunks
        if hunk.symbol
    }
    moved = {hunk.file: symbol.file for hunk, symbol in symbols.items() if symbol}
    splices: dict[str, list[_Splice]] = {}
    for hunk in note.hunks:
        symbol = symbols.get(hunk)
        file = symbol.file if symbol else moved.get(hunk.file, hunk.file)
        if file not in index.sources.entries or (hunk.symbol and symbol is None):
            return None
        try:
            lines = [line.rstrip("\r\n") for line in split_lines(index.sources.read(file))]
        except RegreenError:
            return None
        span = range(symbol.line - 1, symbol.end_line) if symbol else range(len(lines))
        # An import that the fix brought may have outlived it.
        if not symbol and not hunk.removed and set(hunk.added) <= set(lines):
            continue
        if (splice := _place(hunk, lines, span)) is None:
            return None
        splices.setdefault(file, []).append(splice)
    changes = tuple(spliced(file, index.read(file), own) for file, own in sorted(splices.items()))
    return Patch(changes) if changes else None


def _anchor(note: Note, hunk: Hunk) -> Anchor:
    own = (a for a in note.anchors if (a.file, a.symbol) == (hunk.file, hunk.symbol))
    return next(own, Anchor(hunk.file, hunk.symbol))


def _place(hunk: Hunk, lines: list[str], span: range) -> _Splice | None:
    """Context that has changed since is dropped, as long as what is left names one place."""
    changed = [at for at, line in enumerate(hunk.lines) if line[0] != " "]
    first, end = changed[0], changed[-1] + 1
    core = Hunk("", "", hunk.lines[first:end])
    above, below = min(first, _MOST_CONTEXT), min(len(hunk.lines) - end, _MOST_CONTEXT)
    margins = [(up, down) for up in range(above + 1) for down in range(below + 1)]
    for up, down in sorted(margins, key=sum, reverse=True):
        part = Hunk("", "", hunk.lines[first - up : end + down])
        places = _places(part.before, lines, span)
        if len(places) == 1:
            done = len(part.after) > len(part.before) and _places(part.after, lines, span)
            start = places[0] + up
            stop = start + len(core.before)
            pairs = zip(core.before, lines[start:stop], strict=True)
            hidden = [each for pair in pairs for each in hidden_in(*pair) or ()]
            new = filled(core.after, hidden)
            return None if done or new is None else (start, stop, tuple(new))
    return None


def _places(wanted: tuple[str, ...], lines: list[str], span: range) -> list[int]:
    size = len(wanted)
    return [
        at
        for at in span
        if 0 < size <= len(lines) - at
        and all(hidden_in(line, lines[at + row]) is not None for row, line in enumerate(wanted))
    ]


def spliced(file: str, before: str, splices: Iterable[_Splice]) -> Change:
    """Only the new lines are written, so the others keep their own ends."""
    end = line_end(before)
    unended = not before.endswith(("\r", "\n"))
    lines = split_lines(before + end * unended)
    for start, stop, new in sorted(splices, reverse=True):
        lines[start:stop] = [line + end for line in new]
    return Change(file, before, "".join(lines).removesuffix(end * unended))
