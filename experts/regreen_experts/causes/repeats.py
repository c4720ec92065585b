"""Runs the failing tests again by themselves, on the unchanged code."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from regreen_experts.causes.moving_ids import with_moving_ids_joined
from regreen_experts.causes.nearby import files_near
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure, file_of, function_id
from regreen_experts.languages.shared.causes.rules import cause_rules
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import family_of

_SECONDS = 1.5
_MOST_SAMPLED = 12
_FEW_REPEATS = 2
_CHANCE = re.compile(r"(?i)\b(rand\w*|secrets|uuid\w*|thread\w*|sleep|shuffle|concurrent|faker)\b")


def with_repeats(job: Job, context: Context) -> Context:
    """The context with the failing tests that can pass, and how often they did."""
    failures = [f for f in context.failures if f.phase != "collect" and not f.hung]
    if not failures:
        return context
    tests = [failure.test for failure in failures]
    sample = sample_of(tests)
    context.session.collected(job, tests)
    most = context.limits.repeats
    first = most if _has_chance(context, failures) else min(most, _FEW_REPEATS)
    passed, runs = passes(job, context, sample, (), first)
    if passed:
        more, more_runs = passes(job, context, tests, ())
        repeats = {test: (count, more_runs) for test, count in more.items()}
        for test in (test for test in sample if passed[test] or more[test]):
            repeats[test] = passed[test] + more[test], runs + more_runs
        return with_moving_ids_joined(job, replace(context, repeats=repeats))
    # A warm process has imported every test file, so it can't show what an import spoils.
    if files_acting_at_import(context, tests):
        run = context.session.run(job, tests)
        return replace(context, repeats=dict.fromkeys(filter(run.proves, tests), (1, 1)))
    return context


def passes(
    job: Job, context: Context, tests: Sequence[str], trial: Trial, repeats: int = 0
) -> tuple[Counter[str], int]:
    """How often each test passed, and out of how many runs."""
    passed: Counter[str] = Counter()
    runs = 0
    with job.part(_SECONDS) as part:
        trials = [trial] * (repeats or context.limits.repeats)
        for _, screened in context.session.screen(part, trials, tests, isolate=True, run_all=True):
            # A test that used to crash at once may now need more time than it was given.
            if not (trial and screened.hung):
                passed.update(screened.passed)
                runs += 1
    return passed, runs


def files_acting_at_import(context: Context, tests: Sequence[str]) -> list[str]:
    """The other test files that change shared state as they are loaded."""
    own = set(map(file_of, tests))
    families = set(map(family_of, own))
    files = dict.fromkeys(map(file_of, context.baseline.outcomes))
    others = (file for file in files if file not in own and family_of(file) in families)
    return [f for f in others if re.search(cause_rules(f).acts_at_import, context.index.read(f))]


def sample_of(tests: Sequence[str]) -> list[str]:
    if len(tests) <= _MOST_SAMPLED:
        return list(tests)
    firsts = [*reversed({function_id(test): test for test in reversed(tests)}.values())]
    spread = firsts[:: -(-len(firsts) // _MOST_SAMPLED)]
    # One case of a function may well fail again under an id that has moved. A dozen seldom do.
    return list(dict.fromkeys([*spread, *tests]))[:_MOST_SAMPLED]


def _has_chance(context: Context, failures: Sequence[Failure]) -> bool:
    return any(_CHANCE.search(context.index.read(f)) for f in files_near(context.index, failures))
