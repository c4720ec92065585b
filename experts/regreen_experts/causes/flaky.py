"""Chance decides: the test also passes on the unchanged code, and no other test is to blame."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.words import counted
from regreen_experts.evidence.cause import Cause

_MOST_NAMED = 2
_STEP = "Look for what differs between runs: random numbers, times, threads or the order of a set"


def find(job: Job, context: Context) -> Cause | None:
    tests = [test for test in context.failing_tests if test in context.repeats]
    if not tests:
        return None
    sentences = [_sentence(test, *context.repeats[test]) for test in tests[:_MOST_NAMED]]
    if more := len(tests[_MOST_NAMED:]):
        sentences.append(f"{counted(more, 'other test')} can pass on the unchanged code too.")
    return Cause("flaky", " ".join(sentences), tuple(tests), (_STEP,))


def _sentence(test: str, passed: int, runs: int) -> str:
    if passed == runs:
        return f"{test} passes when it runs alone: it fails only after another test, or by chance."
    return f"{test} is flaky: it passed {passed} of {runs} more runs on the unchanged code."
