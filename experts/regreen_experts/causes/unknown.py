"""No cause can be shown. What is known is said all the same."""

from regreen_experts.causes.written import tests_named, what_it_changed, written_lines
from regreen_experts.context.context import Context
from regreen_experts.evidence.cause import Cause


def unknown(context: Context) -> Cause:
    tests, change = tuple(context.failing_tests), context.change
    names, several = tests_named(tests)
    if not change.base:
        told = "The cause is unknown: with no commit to compare with, nothing shows what changed."
    elif broken := [test for test in tests if test in change.broken]:
        told = (
            f"{what_it_changed(context)}, and {tests_named(broken)[0]} passed before. Nothing"
            " shows whether that change has a fault, is unfinished or is meant."
        )
    elif change.commit and set(tests) <= set(change.failed_before):
        told = f"The cause is unknown: {names} already failed before {change.name}."
    elif change.commit:
        told = f"{names} began to fail with {change.name}."
    elif written_lines(context.index, change):
        fail = "fail" if several else "fails"
        told = f"{what_it_changed(context)}. {names} {fail} with that change, and without it too."
    else:
        told = f"The cause is unknown: no earlier commit was found at which {names} passed."
    return Cause("unknown", told, tests)
