"""Tells an edit that mends a change from one that may only put it out of action."""

from regreen_experts.causes.crashes import is_crash
from regreen_experts.causes.slips.judging import mends
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.cause import Slip
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.symbols.rows import statements
from regreen_experts.vcs.timeline import Code

_MANY_TESTS, _MOST_TRACED = 5, 100


def may_be_meant(job: Job, context: Context, slip: Slip) -> bool:
    index, change, file = context.index, context.change, slip.edit.file
    # A test that needs the change passes with the edit; or the code crashes, which nobody means.
    if context.failures[0].test not in change.broken or is_crash(index, context.failures[0]):
        return False
    before = next(own.before or "" for own in change.written.changes if own.file == file)
    old = [each.words for each in statements(file, before, 1, before.count("\n") + 1)]
    now, mended = Code(index, file), Code(index.patched(Patch.of(index.sources, [slip.edit])), file)
    rows = [each.words for each in mended.statements if each.line <= slip.line <= each.end_line]
    if all(old.count(row) > now.rows.count(row) for row in rows if row[1:]):
        # That token is all that the change altered in its statement.
        return True
    is_wide = len(set(map(function_id, context.failing_tests))) >= _MANY_TESTS
    if is_wide or change.old_tests != Patch() or mends(old, now.rows, mended.rows):
        return False
    return not _is_well_tested(job, context, slip)


def _is_well_tested(job: Job, context: Context, slip: Slip) -> bool:
    """Among few tests, to turn a new rule round passes them all. Among many it seldom does."""
    if (symbol := context.index.outline(slip.edit.file).at(slip.line)) is None:
        return False
    failing = context.failing_tests[:1]
    near = sorted(context.baseline.passed, key=lambda test: file_of(test) != file_of(failing[0]))
    if len(near) < 2 * _MANY_TESTS:
        return False
    coverage = context.session.trace(job, failing, near[:_MOST_TRACED])
    return len(coverage.reaching(symbol)) >= 2 * _MANY_TESTS
