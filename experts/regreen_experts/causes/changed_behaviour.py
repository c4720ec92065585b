"""The source was changed after the test was last right, and does something else now."""

from regreen_experts.causes.written import new_tests, tests_named, what_it_changed
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import function_id

_MANY_TESTS, _SHARE = 25, 0.1


def is_upheaval(context: Context) -> bool:
    """Whether so much of the suite broke that a fault is as likely as new behaviour."""
    broken = set(map(function_id, context.change.broken))
    return len(broken) >= max(
        _MANY_TESTS, _SHARE * len(set(map(function_id, context.baseline.outcomes)))
    )


def _is_under_way(context: Context) -> bool:
    """Whether tests that were written with the change fail too, so that it is not yet right."""
    change = context.change
    others = [test for test in context.failing_tests if test not in change.broken]
    return not change.commit and bool(new_tests(context, others))


def find(job: Job, context: Context) -> Cause | None:
    tests = tuple(test for test in context.failing_tests if test in context.change.broken)
    if not tests or is_upheaval(context) or _is_under_way(context):
        return None
    names, several = tests_named(tests)
    expect = "expect" if several else "expects"
    told = (
        f"{what_it_changed(context)}. {names} passed before, and still {expect} the old behaviour."
    )
    return Cause("changed_behaviour", told, tests)
