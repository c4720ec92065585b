"""Tests that reach for a service only since a change, as when a slip bypasses their mock."""

from contextlib import suppress

from msgspec.structs import replace

from regreen_experts.causes.breaking import passing_with, recent_change
from regreen_experts.causes.repeats import sample_of
from regreen_experts.context.context import Context
from regreen_experts.core.errors import PutOff
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Run


def with_new_connections(job: Job, context: Context, run: Run) -> Run:
    """The run, in which a test that passes on the earlier source has failed after all."""
    context = replace(context, baseline=run, failures=run.cut_off)
    few = sample_of(context.failing_tests)
    broken: tuple[str, ...] = ()
    with suppress(PutOff):
        sampled = context.about([failure for failure in run.cut_off if failure.test in few])
        change = recent_change(job, sampled)
        broken = change.broken
        if broken and len(few) < len(run.cut_off):
            broken = passing_with(job, context, change.old_source)
    return replace(
        run,
        outcomes=run.outcomes | dict.fromkeys(broken, "failed"),
        failures=(*run.failures, *(own for own in run.cut_off if own.test in broken)),
        unreachable={test: why for test, why in run.unreachable.items() if test not in broken},
    )
