"""Repeats tests, so that no edit takes credit for a lucky run."""

from collections import Counter
from collections.abc import Sequence

from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure
from regreen_experts.runners.session import Session, Trial

_MOST_REPEATS = 8
_SECONDS = 1.5


def passes(
    job: Job, session: Session, tests: Sequence[str], trial: Trial
) -> tuple[Counter[str], int]:
    """How often each test passed, and out of how many runs."""
    passed: Counter[str] = Counter()
    runs = 0
    with job.part(_SECONDS) as part:
        trials = [trial] * _MOST_REPEATS
        for _, screened in session.screen(part, trials, tests, isolate=True, run_all=True):
            passed.update(screened.passed)
            runs += 1
    return passed, runs


def flaky_tests(job: Job, session: Session, failures: Sequence[Failure]) -> dict[str, str]:
    """For each failing test that can pass on the unchanged code, a sentence that says so."""
    tests = [f.test for f in failures if f.phase != "collect" and not f.hung]
    passed, runs = passes(job, session, tests, ()) if tests else (Counter(), 0)
    return {
        test: f"{test} passes when it runs alone: it fails only after another test, or by chance."
        if count == runs
        else f"{test} is flaky: it passed {count} of {runs} more runs on the unchanged code."
        for test, count in passed.items()
    }
