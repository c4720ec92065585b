"""From failing tests to their update."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.models import Model
from regreen_experts.strategies.finish import finishings
from regreen_experts.verifier.updates.verifier import verify_update


def update_tests(job: Job, context: Context, model: Model | None) -> list[Attempt]:
    """Every attempt, in order. The last is the offer, if it is `fixed` or `doubtful`.

    Otherwise its reason says why the tests can't be updated.
    """
    return [verify_update(job, context, each) for each in list(finishings(job, context))[:1]]
