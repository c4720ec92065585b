"""Has the project's own tool write the snapshots of failing tests, in the copy."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Edit, Patch, apply_edits
from regreen_experts.evidence.results import Failure
from regreen_experts.strategies.update_tests.expectations import record
from regreen_experts.symbols import SymbolIndex, language_of, leaves, parse, text_of
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.tokens import STRINGS
from regreen_experts.verifier.updates.parts import snapshots_in


def is_of_snapshot(index: SymbolIndex, failure: Failure) -> bool:
    """Whether an assertion on a snapshot failed, and nothing crashed."""
    if not failure.frames or index.is_source(failure.frames[-1].file, failure.frames[-1].line):
        return False
    place = failure.frames[-1]
    lines = index.read(place.file).splitlines()[place.line - 1 : place.line + 5]
    return failure.phase != "collect" and bool(
        re.search("(?i)snapshot", "".join([failure.message[:200], *lines]))
    )


def rewritten(job: Job, context: Context, tests: Sequence[str], patch: Patch) -> Patch:
    """On top of the patch."""
    job.report("update", "Writing the snapshots of the failing tests")
    written = record(job, context, tests, patch, "snapshots").snapshots
    alike = map(_with_own_line_ends, written.changes)
    changes = ((_indented if language_of(own.file) else _only_replaced)(own) for own in alike)
    return Patch(tuple(own for own in changes if own.after != own.before))


def _with_own_line_ends(change: Change) -> Change:
    """A tool writes LF whatever the file has."""
    before = change.before or ""
    if "\n" not in before or "\n" in before.replace("\r\n", ""):
        return change
    return Change(change.file, before, re.sub(r"\r?\n", "\r\n", change.after))


def _indented(change: Change) -> Change:
    """Without a formatter, Jest writes an inline snapshot at the left edge."""
    old, new = (_strings(change.file, text) for text in (change.before or "", change.after))
    edits = []
    for was, now in zip(old, new, strict=True) if len(old) == len(new) else ():
        margins = re.fullmatch(r"(?s)`\r?\n([ \t]+).*\n([ \t]*)`", text_of(was))
        if margins and re.fullmatch(r"(?s)`\r?\n\S.*\n`", text_of(now)):
            body = re.sub(r"\n(?=[^\r\n])", "\n" + margins[1], text_of(now)[:-1])
            edits.append(Edit(change.file, *now.byte_range, f"{body}{margins[2]}`"))
    return Change(change.file, change.before, apply_edits(change.after.encode(), edits).decode())


def _strings(file: str, text: str) -> list[Node]:
    tokens = leaves(parse(language_for(file), text).root_node)
    return [token for token in tokens if token.type in STRINGS]


def _only_replaced(change: Change) -> Change:
    """A tool also drops the snapshots that it did not see used, and renews the file's head."""
    old, new = snapshots_in(change.before or ""), snapshots_in(change.after)
    if len(old) == 1:
        return change
    entries = (
        new[name].rstrip() + entry[len(entry.rstrip()) :] if name and name in new else entry
        for name, entry in old.items()
    )
    return Change(change.file, change.before, "".join(entries))
