"""The other side of a repair: the user's change is meant, and the tests follow it."""

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.models import Model
from regreen_experts.pipelines.outcome import report_of
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup, Repair
from regreen_experts.strategies.update_tests.strategy import update_tests


def updated(job: Job, context: Context, model: Model | None) -> Repair:
    log, context = RepairLog(context), context.about(context.failures)
    attempts = update_tests(job, context, model) if context.failures else []
    best = next((each for each in attempts[-1:] if each.verdict in ("fixed", "doubtful")), None)
    log.record(FailureGroup(context.failures, (), tuple(attempts), best))
    repair = replace(report_of(log), side="tests", causes=context.causes)
    if attempts and not best:
        return replace(repair, message=attempts[-1].reason)
    return replace(repair, status="updated") if repair.status == "fixed" else repair
