"""A repair in a slow suite: look for a fix with the tests near it, then run the rest for that."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup
from regreen_experts.pipelines.tracing import traced
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.slow_suite import SlowSuite


def in_stages(
    job: Job, context: Context, log: RepairLog, look: Callable[[Context, SlowSuite], FailureGroup]
) -> FailureGroup:
    """If the rest of the suite breaks, the next look knows the tests that did."""
    slow, most = SlowSuite(context), context.limits.suite_runs
    attempts: list[Attempt] = []
    for runs in range(1, most + 1):
        group = look(context, slow)
        # No attempt may be on record as a fix that the whole suite has not proved.
        attempts += [a for a in group.attempts if a.verdict not in ("fixed", "doubtful")]
        if group.best is None:
            break
        began = time.monotonic()
        attempts.append(last := Proof(context, slow).confirm(job, group.best))
        if last.run is None and runs < most:
            context = traced(job, context, guards=slow.guards)
        # The budget is for looking.
        log.deadline += time.monotonic() - began
        if last.run is not None:
            return replace(group, attempts=tuple(attempts), best=last)
    return replace(group, attempts=tuple(attempts), best=None)
