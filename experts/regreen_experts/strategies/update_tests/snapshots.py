"""Has the project's own tool write the snapshots of failing tests, in the copy."""

import re
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.results import Failure
from regreen_experts.strategies.update_tests.expectations import record
from regreen_experts.symbols import SymbolIndex, language_of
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
    changes = (own if language_of(own.file) else _only_replaced(own) for own in written.changes)
    return Patch(tuple(own for own in changes if own.after != own.before))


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
