"""Splits a patch into what it does to the source and what it does to the tests."""

import re

from regreen_experts.core.patch import Change, Hunk, Patch
from regreen_experts.languages.assertions import AllAssertions
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.difference import belongs_to_tests

_SNAPSHOT = re.compile(r"(?m)^(?=exports\[[`'\"]|# name: |snapshots\[)")


def parts_of(index: SymbolIndex, patch: Patch) -> tuple[Patch, Patch]:
    """A source file may hold tests too, as a module of them or as the examples of a doctest."""
    source, tests = [], []
    for change in patch.changes:
        hunks = change.hunks()
        own = hunks if belongs_to_tests(change.file) else _in_tests(index, change)
        if own:
            tests.append(Change.of(change.file, change.before, own))
        if rest := [hunk for hunk in hunks if hunk not in own]:
            source.append(Change.of(change.file, change.before, rest))
    return Patch(tuple(source)), Patch(tuple(tests))


def _in_tests(index: SymbolIndex, change: Change) -> list[Hunk]:
    assertions, outline = AllAssertions(index).of(change.file), index.outline(change.file)
    before, after = (
        {row for example in assertions.examples(text) for row in example.rows}
        if assertions
        else set()
        for text in (change.before or "", change.after)
    )
    found, shift = [], 0
    for hunk in change.hunks():
        old = range(hunk.start, hunk.end)
        new = range(hunk.start + shift, hunk.start + shift + len(hunk.lines))
        shift += len(new) - len(old)
        is_inline = all(outline.is_test_line(row + 1) for row in old or [hunk.start])
        if is_inline or (before.issuperset(old) and after.issuperset(new)):
            found.append(hunk)
    return found


def snapshots_in(text: str) -> dict[str, str]:
    """The entries of a file that holds several snapshots, by their names. Its head is named ""."""
    head, *entries = _SNAPSHOT.split(text)
    return {"": head} | {re.split(r"\] = |\r?\n", entry)[0]: entry for entry in entries}
