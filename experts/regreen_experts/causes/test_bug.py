"""The cause `test_bug`."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause


def find(job: Job, context: Context) -> Cause | None:
    return None
