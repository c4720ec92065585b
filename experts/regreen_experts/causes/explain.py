"""Asks the causes in turn, the cheapest and surest first."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from regreen_experts.causes import (
    bug,
    changed_behaviour,
    clock,
    conflict,
    environment,
    flaky,
    missing_code,
    order,
    test_bug,
    unfinished_change,
)
from regreen_experts.causes.breaking import begin_earlier_source, recent_change
from regreen_experts.causes.moving_ids import joined
from regreen_experts.causes.repeats import with_repeats
from regreen_experts.causes.slips.screening import with_slips
from regreen_experts.causes.unknown import unknown
from regreen_experts.context.context import Context
from regreen_experts.core.errors import PutOff
from regreen_experts.core.events import Explained
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure

Finder = Callable[[Job, Context], Cause | None]

_FROM_THE_FAILURES: tuple[Finder, ...] = (conflict.find, environment.find)
_FROM_REPEATS: tuple[Finder, ...] = (order.find, flaky.find)
_FROM_THE_CHANGE: tuple[Finder, ...] = (
    unfinished_change.find,
    test_bug.find,
    missing_code.find,
    clock.find,
)
_FROM_ITS_LINES: tuple[Finder, ...] = (
    unfinished_change.find_unfinished_code,
    bug.find,
    changed_behaviour.find,
)
_FROM_NO_CHANGE: tuple[Finder, ...] = (missing_code.find, clock.find)


def explain(job: Job, context: Context) -> Context:
    """The context with a cause for each of its failures, but for any that were put off."""
    causes = []
    with suppress(PutOff):
        for cause in _causes(job, context):
            masked = context.gate().masked
            steps = tuple(map(masked, cause.next_steps))
            causes.append(replace(cause, explanation=masked(cause.explanation), next_steps=steps))
            tell(job, causes[-1:])
    functions = {test for cause in causes for test in cause.tests} - set(context.failing_tests)
    return replace(joined(context, functions), causes=tuple(causes))


def tell(job: Job, causes: Sequence[Cause]) -> None:
    for cause in causes:
        job.emit(Explained(cause.name, cause.explanation, cause.next_steps, cause.tests))


def _causes(job: Job, context: Context) -> Iterator[Cause]:
    def with_reruns(job: Job, context: Context) -> Context:
        begin_earlier_source(job, context)
        return with_repeats(job, context)

    def with_change(job: Job, context: Context) -> Context:
        context = replace(context, change=recent_change(job, context))
        # No fix of the change can mend these, so they must not be among its targets.
        older.extend(f for f in context.failures if f.test in context.change.failed_before)
        return context.about([f for f in context.failures if f not in older]) if older else context

    def found_by(finders: Sequence[Finder]) -> Iterator[Cause]:
        nonlocal context
        for find in finders:
            while context.failures and (cause := find(job, context)) and cause.tests:
                yield replace(cause, change=context.change)
                context = context.about([f for f in context.failures if f.test not in cause.tests])

    older: list[Failure] = []
    for prepare, finders in (
        (None, _FROM_THE_FAILURES),
        (with_reruns, _FROM_REPEATS),
        (with_change, _FROM_THE_CHANGE),
        (with_slips, _FROM_ITS_LINES),
    ):
        if prepare and context.failures:
            context = prepare(job, context)
        yield from found_by(finders)
    if context.failures:
        yield replace(unknown(context), change=context.change)
    context = context.about(older)
    yield from found_by(_FROM_NO_CHANGE)
    if context.failures:
        yield replace(unknown(context), change=context.change)
