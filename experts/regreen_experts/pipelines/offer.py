"""What a verified fix shows beyond its verdict."""

from msgspec.structs import replace

from regreen_experts.causes.unfinished_change import shown_by
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.pipelines.report import FailureGroup
from regreen_experts.strategies.finish import coverage_note


def with_findings(job: Job, context: Context, group: FailureGroup) -> FailureGroup:
    """If the fix finishes a change: that as the cause, and which of its edits no test covers."""
    if group.best is None or group.best.reverts or context.change.slips:
        return group
    patch = group.best.candidate.patch
    if context.cause_is("unknown") or context.cause_is("changed_behaviour"):
        group = replace(group, cause=shown_by(context, patch))
    if group.cause or context.cause_is("unfinished_change"):
        return replace(group, remark=coverage_note(job, context, patch))
    return group
