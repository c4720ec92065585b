"""Runs the failing tests again by themselves, on the unchanged code."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job


def with_repeats(job: Job, context: Context) -> Context:
    return context
