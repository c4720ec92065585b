"""Keeps a repair true to files that were edited while it ran."""

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.pipelines.report import Repair


def current(job: Job, workspace: Workspace, repair: Repair) -> Repair:
    """The repair, verified again if the user or git changed any file meanwhile."""
    if not workspace.repairs.is_outdated(repair):
        return repair
    edited = repair.patch.outdated_files(workspace.snapshot().sources) or ["The project"]
    if again := workspace.repairs.verify_again(job, repair):
        return again
    raise RegreenError(
        f"{', '.join(edited)} changed during the repair, and the fix does not hold for the new"
        " text. Run the repair again."
    )
