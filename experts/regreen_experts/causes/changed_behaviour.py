"""The source was changed after the test was last right, and does something else now."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.cause import Cause


def find(job: Job, context: Context) -> Cause | None:
    change = context.change
    if not change.broken:
        return None
    return Cause("changed_behaviour", f"The test passed before {change.name}.", change.broken)
