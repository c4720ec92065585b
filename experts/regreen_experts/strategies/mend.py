"""Offers the edits that follow from the cause: its own fixes, and the mending of a slip."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.rivals import Survivor, weigh

_MOST_VERIFIED = 3


def mend(job: Job, context: Context, log: AttemptLog) -> None:
    """A slip that passes settles the log even in doubt, since no search finds a smaller edit."""
    for candidate in context.cause.fixes if context.cause else ():
        if not log.is_settled:
            log.verify(candidate)
    survivors = [Survivor((s.edit,), s.summary, s.likelihood) for s in context.change.slips]
    if log.is_settled or not survivors:
        return
    for candidate in weigh(job, context, survivors)[:_MOST_VERIFIED]:
        attempt = log.verify(candidate)
        if attempt.verdict == "doubtful":
            log.settle(attempt)
        if log.is_settled:
            return
