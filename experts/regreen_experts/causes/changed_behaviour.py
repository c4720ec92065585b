"""The source was changed after the test was last right, and does something else now."""

from regreen_experts.causes.written import tests_named, what_it_changed
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause


def find(job: Job, context: Context) -> Cause | None:
    tests = tuple(test for test in context.failing_tests if test in context.change.broken)
    if not tests:
        return None
    names, several = tests_named(tests)
    expect = "expect" if several else "expects"
    told = (
        f"{what_it_changed(context)}. {names} passed before, and still {expect} the old behaviour."
    )
    return Cause("changed_behaviour", told, tests)
