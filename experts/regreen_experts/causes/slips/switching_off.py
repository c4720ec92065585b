"""Finds an edit that may switch a change off, where it seems only to mend it.

Turned round or given another value, a new condition keeps the new code from running, and then every
old test passes. So does the mending of a condition that was mistyped. Only a test that needs the
change tells the two apart.
"""

from regreen_experts.causes.crashes import is_crash
from regreen_experts.causes.slips.judging import may_miss_its_case
from regreen_experts.causes.written import written_lines
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Frame, file_of
from regreen_experts.symbols.rows import statements


def switched_off_at(job: Job, context: Context, patch: Patch) -> Frame | None:
    """The condition that a passing patch redirects, unless something shows that to be right."""
    place = may_switch_off(context, patch)
    return place if place and not _is_needed_by_a_test(job, context) else None


def may_switch_off(context: Context, patch: Patch) -> Frame | None:
    """The same, as far as the failures tell. No test is run."""
    is_crashing = any(is_crash(context.index, failure) for failure in context.failures)
    if is_crashing or not set(context.failing_tests) <= set(context.change.broken):
        return None
    return _redirected(context, patch)


def _redirected(context: Context, patch: Patch) -> Frame | None:
    written = written_lines(context.index, context.change)
    for own in patch.changes:
        for hunk in own.hunks():
            first, last = hunk.start + 1, hunk.end
            if written.get(own.file, set()).isdisjoint(range(first, last + 1)):
                continue
            now = statements(own.file, own.before or "", first, last)
            patched = statements(own.file, own.after, first, hunk.start + len(hunk.lines))
            if any(may_miss_its_case(a.words, b.words) for a, b in zip(now, patched, strict=False)):
                return Frame(own.file, first)
    return None


def _is_needed_by_a_test(job: Job, context: Context) -> bool:
    """Whether a test that came with the change passes today, and fails on the earlier source."""
    change = context.change
    edited = {*change.old_tests.removed, *(own.file for own in change.old_tests.changes)}
    if not (tests := [test for test in context.baseline.passed if file_of(test) in edited]):
        return False
    with job.detached() as own_time:
        run = context.session.run(own_time, sorted(set(map(file_of, tests))), change.old_source)
    return any(own.phase == "collect" or own.test in tests for own in run.failures)
