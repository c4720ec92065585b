"""Cases whose ids change between processes, as when their parameters come from a set.

Such a case seems to pass when it runs again, since its id then names another. Its function fails
all the same, so the function stands for its cases.
"""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Failure, function_id

_SECONDS = 3.0
_RUNS = 2


def with_moving_ids_joined(job: Job, context: Context) -> Context:
    """The context of some repeats, without those that passed only under another case's id."""
    # Chance would make a case pass in only some runs of one process.
    unsteady = {function_id(t) for t, (passed, runs) in context.repeats.items() if passed < runs}
    functions = {function_id(test) for test in context.repeats if test != function_id(test)}
    moving = {own for own in sorted(functions - unsteady) if _has_moved(job, context, own)}
    repeats = {t: own for t, own in context.repeats.items() if function_id(t) not in moving}
    return replace(joined(context, moving), repeats=repeats)


def joined(context: Context, functions: Collection[str]) -> Context:
    """The context with one failure for all the cases of each of these functions."""

    def of(failures: Sequence[Failure]) -> tuple[Failure, ...]:
        found: dict[str, Failure] = {}
        for failure in failures:
            test = own if (own := function_id(failure.test)) in functions else failure.test
            found.setdefault(test, replace(failure, test=test))
        return tuple(found.values())

    if not functions:
        return context
    baseline = replace(context.baseline, failures=of(context.baseline.failures))
    return replace(context, baseline=baseline, failures=of(context.failures))


def _has_moved(job: Job, context: Context, function: str) -> bool:
    """Whether as many of its cases fail in another process, under other ids."""
    ends = {t: end for t, end in context.baseline.outcomes.items() if function_id(t) == function}
    before = {test for test, end in ends.items() if end == "passed"}
    with job.part(_SECONDS) as part:
        runs = context.session.screen(part, [()] * _RUNS, list(ends), isolate=True, run_all=True)
        passed = [set(screened.passed) for _, screened in runs]
    return bool(passed) and all(len(own) == len(before) and own != before for own in passed)
