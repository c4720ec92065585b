"""Tells an edit that mends a change from one that may only put it out of action."""

from regreen_experts.causes.crashes import is_crash
from regreen_experts.causes.slips.judging import idles_a_term, mends
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.cause import Slip
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.symbols.rows import Words, forerunner, replacements, statements
from regreen_experts.vcs.timeline import Code

_MANY_TESTS, _MOST_TRACED = 5, 100


def only_idles(context: Context, slip: Slip) -> bool:
    """Whether the edit can pass an old test only by bringing what was added to nothing."""
    if not _is_old_objection(context):
        return False
    old, now, mended = _rows(context, slip)
    gone = [row for row in old if row not in now]
    pairs = (pair for a, b in replacements(now, mended) for pair in zip(a, b, strict=False))
    return any(idles_a_term(forerunner(row, gone) or (), row, new) for row, new in pairs)


def may_be_meant(job: Job, context: Context, slip: Slip) -> bool:
    if not _is_old_objection(context):
        return False
    old, now, mended = _rows(context, slip)
    rows = [row for _, new in replacements(now, mended) for row in new]
    if all(old.count(row) > now.count(row) for row in rows if row[1:]):
        # That token is all that the change altered in its statement.
        return True
    is_wide = len(set(map(function_id, context.failing_tests))) >= _MANY_TESTS
    if is_wide or context.change.old_tests != Patch() or mends(old, now, mended):
        return False
    return not _is_well_tested(job, context, slip)


def _is_old_objection(context: Context) -> bool:
    """Not if a test that needs the change fails; or if the code crashes, which nobody means."""
    failure = context.failures[0]
    return failure.test in context.change.broken and not is_crash(context.index, failure)


def _rows(context: Context, slip: Slip) -> tuple[list[Words], list[Words], list[Words]]:
    """The statements of its file: before the change, today, and with the edit."""
    index, file = context.index, slip.edit.file
    before = next(own.before or "" for own in context.change.written.changes if own.file == file)
    old = [each.words for each in statements(file, before, 1, before.count("\n") + 1)]
    mended = index.patched(Patch.of(index.sources, [slip.edit]))
    return old, Code(index, file).rows, Code(mended, file).rows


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
