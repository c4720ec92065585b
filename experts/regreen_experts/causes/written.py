"""Where a change stands in today's source, and how to name it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from textwrap import dedent

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Hunk
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.core.words import clip, listed
from regreen_experts.evidence.cause import RecentChange
from regreen_experts.evidence.results import Lines, file_of, function_id
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.ids import split_id, test_symbol
from regreen_experts.vcs.history import shape_of
from regreen_experts.vcs.timeline import Code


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
    """Such as "Commit a1b2c3 (Raise the fee) changed `shipping`"."""
    index, change = context.index, context.change
    in_code = [each for each in change.written.changes if index.is_source(each.file)]
    changed = [each for own in in_code for each in _definitions(index, own)]
    ran = [each for each in changed if _was_run(context, *each)]
    names = [f"`{name}`" for _, name in ran or changed]
    files = [each.file for each in in_code or change.written.changes]
    what = listed([*dict.fromkeys(names)] or files or change.written.removed or ["the source"])
    did = "removed" if change.written.removed and not files else "changed"
    told = f"{sentence_start(change.name)} {did} {what}"
    if not change.commit:
        told = f"Since the last commit you {did} {what}"
    if len(in_code) == 1 and len(hunks := in_code[0].hunks()) == 1:
        was, now = (
            split_lines(in_code[0].before or "")[hunks[0].start : hunks[0].end],
            hunks[0].lines,
        )
        if len(was) == len(now) == 1 and all(0 < len(own.strip()) < 60 for own in (*was, *now)):
            told += f" (`{was[0].strip()}` became `{now[0].strip()}`)" * (
                was[0].strip() != now[0].strip()
            )
    return told


def sentence_start(words: str) -> str:
    return words[:1].upper() + words[1:]


def tests_named(tests: Sequence[str]) -> tuple[str, bool]:
    """Their short names as a subject, and whether there are several."""
    ids = dict.fromkeys(map(function_id, tests))
    names = [clip((split_id(test)[1] or (test,))[-1], 60) for test in ids]
    shown = [f"`{name}`" for name in dict.fromkeys(names)][:2]
    more = [f"{len(names) - len(shown)} more"] if len(names) > len(shown) else []
    return listed([*shown, *more]), len(names) > 1


def new_tests(context: Context, tests: Sequence[str]) -> tuple[str, ...]:
    """Those of the tests that were written or edited with the change."""
    index, old_tests = context.index, context.change.old_tests
    earlier = index.patched(old_tests)
    edited = {*old_tests.removed, *(each.file for each in old_tests.changes)}

    @cache
    def is_new(test: str) -> bool:
        if file_of(test) not in edited or (symbol := test_symbol(index, test)) is None:
            return False
        now = Code(index, symbol.file, symbol)
        return (was := now.within(earlier)) is None or (
            was.text != now.text and was.rows != now.rows
        )

    return tuple(test for test in tests if is_new(function_id(test)))


def _definitions(index: SymbolIndex, change: Change) -> list[tuple[str, str]]:
    """The file and name of each function and constant whose code it altered, added or removed."""

    def texts(whole: str) -> dict[str, list[str]]:
        version, found = (
            index.over(Sources(index.sources.root, {change.file: whole})),
            defaultdict(list),
        )
        for symbol in (own for own in version.outline(change.file).symbols if own.kind != "class"):
            found[symbol.name].append(dedent(version.text(symbol)))
        return found

    new, old, shape = (
        texts(change.after),
        texts(change.before or ""),
        partial(shape_of, change.file),
    )
    edited = [name for name in new | old if new[name] != old[name]]
    return [(change.file, n) for n in edited if [*map(shape, new[n])] != [*map(shape, old[n])]]


def _was_run(context: Context, file: str, name: str) -> bool:
    """A constant and a definition that is gone may matter without running."""
    symbol = context.index.outline(file).named(name)
    if symbol is None or symbol.kind != "function":
        return True
    span = range(min(symbol.name_line + 1, symbol.end_line), symbol.end_line + 1)
    return any(
        not own.get(file, set()).isdisjoint(span) for own in context.coverage.failing.values()
    )
