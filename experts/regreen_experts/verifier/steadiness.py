"""Repeats tests, so that no edit takes credit for a lucky run."""

from collections import Counter
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.runners.session import Trial

_SECONDS = 1.5


def passes(
    job: Job, context: Context, tests: Sequence[str], trial: Trial
) -> tuple[Counter[str], int]:
    """How often each test passed, and out of how many runs."""
    passed: Counter[str] = Counter()
    runs = 0
    with job.part(_SECONDS) as part:
        trials = [trial] * context.limits.repeats
        for _, screened in context.session.screen(part, trials, tests, isolate=True, run_all=True):
            passed.update(screened.passed)
            runs += 1
    return passed, runs


def flaky_tests(job: Job, context: Context) -> dict[str, str]:
    """For each failing test that can pass on the unchanged code, a sentence that says so."""
    tests = [f.test for f in context.failures if f.phase != "collect" and not f.hung]
    passed, runs = passes(job, context, tests, ()) if tests else (Counter(), 0)
    return {
        test: f"{test} passes when it runs alone: it fails only after another test, or by chance."
        if count == runs
        else f"{test} is flaky: it passed {count} of {runs} more runs on the unchanged code."
        for test, count in passed.items()
    }
