"""What to tell the user when the tests fail only because a service is down."""

from collections.abc import Mapping

from regreen_experts.core.words import counted, listed


def describe_unreachable(unreachable: Mapping[str, str]) -> str:
    """What to tell the user of `Run.unreachable`."""
    tests = [test for test in unreachable if "::" in test]
    who = counted(len(tests), "test") if len(tests) == len(unreachable) else "The tests"
    return (
        f"{who} could not reach {listed(list(dict.fromkeys(unreachable.values())), most=2)}."
        " Start that service, or mend the tests' settings for it."
    )
