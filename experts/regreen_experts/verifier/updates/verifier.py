"""From a test update to its verdict."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.verifier.proof import Proof


def verify_update(job: Job, context: Context, candidate: Candidate) -> Attempt:
    return Proof(context).test(job, candidate)
