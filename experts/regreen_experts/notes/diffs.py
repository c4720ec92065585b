"""A patch as a note keeps it."""

from collections.abc import Iterator

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.notes.anchors import anchor_of, namesakes
from regreen_experts.symbols import Outline, Symbol, SymbolIndex
from regreen_memory import Anchor, Hunk

_CONTEXT = 2


def hunks_of(index: SymbolIndex, patch: Patch) -> tuple[Hunk, ...]:
    """Hunks that don't overlap, with context from their own symbol only."""
    before = version_of(index, patch, after=False)
    return tuple(
        hunk for change in patch.changes for hunk in _hunks(change, before.outline(change.file))
    )


def anchors_of(index: SymbolIndex, patch: Patch, *, applied: bool) -> tuple[Anchor, ...]:
    """The symbols that a patch changes, as they were; if `applied`, also as it leaves them."""
    hunks = hunks_of(index, patch)
    versions = [version_of(index, patch, after=after) for after in {False, applied}]
    anchors = [
        anchor_of(version, symbol)
        for hunk in hunks
        for version in versions
        if (symbol := _home(version, hunk))
    ]
    return tuple(dict.fromkeys(anchors or [Anchor(hunk.file) for hunk in hunks]))


def _home(index: SymbolIndex, hunk: Hunk) -> Symbol | None:
    """Of several overloads, the nearest."""
    found = namesakes(index, hunk.file, hunk.symbol)
    return min(found, key=lambda s: max(s.line - hunk.line, hunk.line - s.end_line), default=None)


def version_of(index: SymbolIndex, patch: Patch, *, after: bool) -> SymbolIndex:
    """The code before or after a patch, which may or may not be on disk by now."""
    texts = {c.file: c.after if after else c.before or "" for c in patch.changes}
    return index.over(index.sources.with_buffers(texts))


def _hunks(change: Change, outline: Outline) -> Iterator[Hunk]:
    old = [line.rstrip("\r\n") for line in split_lines(change.before or "")]
    name, first, done, high = "", 0, 0, 0
    lines: list[str] = []
    for part in change.hunks():
        new = [line.rstrip("\r\n") for line in part.lines]
        # Indented lines that are only inserted go on from the line above.
        follows = part.start == part.end and "".join(new)[:1].isspace()
        symbol = outline.at(part.start) if follows else None
        symbol = symbol or (outline.at(part.start + 1) if part.end > part.start else None)
        own = symbol.name if symbol else ""
        if not lines or own != name or part.start - done > 2 * _CONTEXT:
            if lines:
                end = max(done, min(done + _CONTEXT, high, part.start))
                yield Hunk(
                    change.file, name, (*lines, *(" " + t for t in old[done:end])), first + 1
                )
                done = end
            low, high = (symbol.line - 1, symbol.end_line) if symbol else (0, len(old))
            first = done = max(done, low, part.start - _CONTEXT)
            name, lines = own, []
        lines += [" " + text for text in old[done : part.start]]
        lines += ["-" + text for text in old[part.start : part.end]] + ["+" + text for text in new]
        done = part.end
    if lines:
        rest = old[done : min(done + _CONTEXT, high)]
        yield Hunk(change.file, name, (*lines, *(" " + text for text in rest)), first + 1)
