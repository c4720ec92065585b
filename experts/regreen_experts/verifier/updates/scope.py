"""An update edits only failing tests, or the uses of what the user changed."""

import re
from collections.abc import Iterator

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import is_within
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.verifier.updates.parts import snapshots_in

_NEAR_LINES = 8
"""A call's arguments may stand this far below its name."""


def out_of_scope(context: Context, change: Change) -> Iterator[str]:
    index, file = context.index, change.file
    if change.before is None:
        yield f"It adds {file}, and an update changes only the tests that are there."
        return
    if snapshots_in(change.before).keys() - snapshots_in(change.after).keys():
        yield f"It deletes a snapshot from {file}."
    outline = index.outline(file)
    kept = {symbol.path for symbol in index.patched(Patch((change,))).outline(file).symbols}
    yield from (
        f"It deletes the test {s.name}."
        for s in outline.symbols
        if s.is_test and s.path not in kept
    )
    failures = (*context.failures, *context.baseline.failures)
    if any(own.phase == "collect" and is_within(file, own.test) for own in failures):
        return
    failing = {test_symbol(index, own.test) for own in failures}
    places = {outline.at(f.line) for own in failures for f in own.frames if f.file == file}
    lines = split_lines(change.before)
    for hunk in change.hunks():
        test = outline.at(hunk.start + (hunk.end > hunk.start))
        if test and test.is_test and test not in failing | places:
            near = lines[max(test.line - 1, hunk.start - _NEAR_LINES) : hunk.end]
            if _changed_names(context).isdisjoint(_words("".join(near))):
                yield f"It changes {test.name}, which does not fail."


def _changed_names(context: Context) -> set[str]:
    """Those of the definitions and files that the user changed, and the words that they removed."""
    old = context.change.old_source
    names = {name for symbol in changed_symbols(context.index, old) for name in symbol.path}
    for change in old.changes:
        names |= _words(change.after) - _words(change.before or "")
        names |= _words(change.file) if change.before is None else set()
    return names


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d][\w$]*", text))
