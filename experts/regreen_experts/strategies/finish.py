"""Carries the user's change to the uses that it has not reached."""

from collections.abc import Iterator

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.verifier.attempt_log import AttemptLog


def finish(job: Job, context: Context, log: AttemptLog) -> None:
    """The strategy for the source. It runs before any tracing."""
    for candidate in context.cause.fixes if context.cause else ():
        if not log.is_settled:
            log.verify(candidate)


def finishings(job: Job, context: Context) -> Iterator[Candidate]:
    """Each way to carry it to all its uses, in the source and in the tests, the best first."""
    yield from (*context.cause.test_edits, *context.cause.fixes) if context.cause else ()
