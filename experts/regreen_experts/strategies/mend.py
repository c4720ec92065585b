"""Offers the edits that follow from the cause: its own fixes, and the mending of a slip."""

from regreen_experts.causes.slips.screening import slips_passing
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.refusals import objections
from regreen_experts.verifier.rivals import Survivor, weigh

_MOST_VERIFIED, _MOST_GUARDS = 3, 300


def begin_mending(job: Job, context: Context) -> None:
    """A slip that has passed some tests is likely to be the fix, so its proof can start."""
    if context.causes[1:] or not (cause := context.cause) or not cause.change.slips:
        return
    patch = Patch.of(context.index.sources, [cause.change.slips[0].edit])
    if not any(each.refuses for each in objections(context.index, context.failures, patch, "")):
        Proof(context).begin(job, patch)


def mend(job: Job, context: Context, log: AttemptLog) -> None:
    """A slip that passes settles the log even in doubt, since no search finds a smaller edit."""
    for candidate in context.cause.fixes if context.cause else ():
        if not log.is_settled:
            log.verify(candidate)
    if log.is_settled or not (slips := context.change.slips):
        return
    index = context.index
    symbols = filter(None, (index.outline(slip.edit.file).at(slip.line) for slip in slips))
    guards = [*dict.fromkeys(test for own in symbols for test in context.coverage.reaching(own))]
    tests = [*context.failing_tests[:_MOST_GUARDS], *guards[:: len(guards) // _MOST_GUARDS + 1]]
    with job.detached() as screening:
        kept = slips_passing(screening, context, slips, tests) if slips[1:] else slips
    survivors = [Survivor((slip.edit,), slip.summary, slip.likelihood) for slip in kept]
    for each in weigh(job, context, survivors).ranked()[:_MOST_VERIFIED]:
        attempt = log.verify(each.candidate)
        if attempt.verdict == "doubtful":
            log.settle(attempt)
        if log.is_settled:
            return
