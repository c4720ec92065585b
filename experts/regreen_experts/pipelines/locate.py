"""Locating alone: failure -> cause -> trace -> rank, with no candidate generated."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from regreen_experts.causes.explain import explain
from regreen_experts.context.context import Context
from regreen_experts.core.errors import PutOff
from regreen_experts.core.job import Job
from regreen_experts.locator.grouping import by_shared_suspect
from regreen_experts.locator.passes import Passes
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.undoing import cures
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.report import FailureGroup, Location
from regreen_experts.pipelines.tracing import (
    traced,
    with_past,
    with_suspects,
    with_values,
)
from regreen_memory import Memory


def locate(
    job: Job,
    context: Context,
    tests: Sequence[str],
    passes: Passes,
    memory: Memory,
    *,
    values: bool = False,
) -> Location:
    """The tests are run first, unless the context has their failures already."""
    if not context.failures:
        context = find_failures(job, context, tests, whole=False)
    passes.record(context.baseline)
    if not context.failures:
        return Location(context.baseline)
    context = with_location(job, explain(job, passes.added_to(context)), memory)
    return location_of(with_values(job, context) if values else context)


def with_location(job: Job, context: Context, memory: Memory) -> Context:
    """The explained context with its suspects."""
    context = with_past(traced(job, context, quick=True), memory)
    with suppress(PutOff):
        context = replace(context, cures=cures(job, context))
    return with_suspects(context)


def location_of(context: Context) -> Location:
    if not context.failures:
        return Location(context.baseline)
    parts = by_shared_suspect(context, context.suspects)
    groups = tuple(
        FailureGroup(part, rank(context.about(part)) if parts[1:] else context.suspects)
        for part in parts
    )
    return Location(
        context.baseline, context.failures, context.suspects, context.visits, groups, context.causes
    )
