"""Where a change stands in today's source, and how to name it."""

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Hunk
from regreen_experts.core.sources import split_lines
from regreen_experts.core.words import clip, listed
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.results import Lines, function_id
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.ids import split_id
from regreen_experts.vcs.history import code_of


def undoings(index: SymbolIndex, change: RecentChange) -> list[tuple[str, Hunk]]:
    """The hunks that take it back in today's files, without those of later changes."""
    found = []
    for written in change.written.changes:
        if not index.sources.exists(written.file):
            continue
        today, old = index.read(written.file), split_lines(written.before or "")
        now, own = split_lines(today), written.hunks()
        touched = {line for hunk in own for line in (*hunk.lines, *old[hunk.start : hunk.end])}
        for hunk in Change(written.file, today, written.before or "").hunks():
            lines = (*now[hunk.start : hunk.end], *hunk.lines)
            if today == written.after or any(line.strip() and line in touched for line in lines):
                found.append((written.file, hunk))
    return found


def written_lines(index: SymbolIndex, change: RecentChange) -> Lines:
    """Those of the source code. Lines that it took out are stood for by the one above."""
    lines: Lines = {}
    for file, hunk in undoings(index, change):
        if index.is_source(file):
            own = range(hunk.start + 1, hunk.end + 1)
            lines.setdefault(file, set()).update(own or [hunk.start])
    return lines


def what_it_changed(context: Context) -> str:
    """Such as "Commit a1b2c3 (Raise the fee) changed `shipping`: `5` became `6`"."""
    index, change = context.index, context.change
    hunks = [each for each in undoings(index, change) if _alters_code(index, *each)]
    ran = [each for each in hunks if _was_run(context, *each)]
    in_code = [each for each in hunks if index.is_source(each[0])]
    names = dict.fromkeys(_name(index, *each) for each in ran or in_code or hunks)
    what = listed([*names] or [*change.written.removed] or ["the source"])
    told = f"{change.name[0].upper()}{change.name[1:]} changed {what}"
    if not change.commit:
        told = f"You changed {what} since the last commit"
    if len(in_code) == 1:
        file, hunk = in_code[0]
        now = split_lines(index.read(file))[hunk.start : hunk.end]
        if len(now) == len(hunk.lines) == 1 and max(map(len, (now[0], hunk.lines[0]))) < 70:
            told += f": `{hunk.lines[0].strip()}` became `{now[0].strip()}`"
    return told


def tests_named(tests: tuple[str, ...] | list[str]) -> tuple[str, bool]:
    """Their short names as a subject, and whether there are several."""
    ids = dict.fromkeys(map(function_id, tests))
    names = [clip((split_id(test)[1] or (test,))[-1], 60) for test in ids]
    return listed([f"`{name}`" for name in names], 2), len(names) > 1


def _alters_code(index: SymbolIndex, file: str, hunk: Hunk) -> bool:
    now = split_lines(index.read(file))[hunk.start : hunk.end]
    is_indented = [*map(str.strip, now)] == [*map(str.strip, hunk.lines)]
    return is_indented or code_of(file, "".join(now)) != code_of(file, "".join(hunk.lines))


def _was_run(context: Context, file: str, hunk: Hunk) -> bool:
    symbol = context.index.outline(file).at(max(hunk.start + (hunk.end > hunk.start), 1))
    if symbol is None or symbol.kind != "function":
        return symbol is not None and symbol.kind == "constant"
    span = range(symbol.line, symbol.end_line + 1)
    return any(
        not own.get(file, set()).isdisjoint(span) for own in context.coverage.failing.values()
    )


def _name(index: SymbolIndex, file: str, hunk: Hunk) -> str:
    outline = index.outline(file)
    symbols = map(outline.at, range(hunk.start + 1, hunk.end + 1) or [hunk.start])
    return f"`{symbol.name}`" if (symbol := next(filter(None, symbols), None)) else file
