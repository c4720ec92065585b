"""`regreen fix`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regreen.cli.options import (
    AllowServices,
    AsJson,
    Budget,
    Expert,
    Model,
    ModelUrl,
    Python,
    Tests,
)
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import listed

if TYPE_CHECKING:
    from regreen.api import Workspace
    from regreen_experts.core.job import Job
    from regreen_experts.pipelines.report import Repair


def fix(
    tests: Tests = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write a verified fix to disk.")] = False,
    branch: Annotated[
        str | None,
        typer.Option("--branch", metavar="NAME", help="Commit a verified fix on a new branch."),
    ] = None,
    reports: Annotated[
        list[str] | None,
        typer.Option("--junit", metavar="FILE", help="Take the tests that failed in this report."),
    ] = None,
    budget: Budget = None,
    expert: Expert = None,
    allow_services: AllowServices = None,
    python: Python = None,
    model: Model = None,
    model_url: ModelUrl = None,
    as_json: AsJson = False,
) -> int:
    """Find a change to the source that makes failing tests pass."""
    from regreen.api.current import current
    from regreen.api.targets import ids_of
    from regreen.cli.results import conclude
    from regreen.cli.terminal import Terminal
    from regreen_experts.vcs.branch import NewBranch

    if apply and branch is not None:
        raise RegreenError("--branch leaves your files alone, so it can't go with --apply.")
    terminal = Terminal()
    workspace = terminal.project(
        tests,
        python=python,
        model=model,
        model_url=model_url,
        budget=budget,
        allow_services=allow_services,
    )
    ids = ids_of(tests or (), workspace.root, Path())
    new_branch = None if branch is None else NewBranch(workspace.root, branch)

    def task(job: "Job") -> "Repair":
        if reports:
            return _fix_reported(job, workspace, reports, ids, expert)
        return workspace.repairs.fix(job, ids, expert=expert)

    repair = terminal.work(lambda job: current(job, workspace, task(job)))
    return conclude(terminal, workspace, repair, apply=apply, as_json=as_json, branch=new_branch)


def _fix_reported(
    job: "Job", workspace: "Workspace", reports: Sequence[str], ids: list[str], expert: str | None
) -> "Repair":
    """Repair the tests that failed in these reports, or those of them that `ids` name."""
    from msgspec.structs import replace

    from regreen_experts.evidence.results import Run, is_within
    from regreen_experts.pipelines.report import Repair

    listed_there = workspace.testing.failed_in([Path(report).absolute() for report in reports])
    failed = [test for test in listed_there if not ids or any(is_within(test, i) for i in ids)]
    if not failed:
        among = f" within {listed(ids)}" if ids else ""
        message = f"No test{among} failed in {listed(reports)}, so none was run."
        return Repair("passing", message, Run({}))
    repair = workspace.repairs.fix(job, failed, expert=expert)
    if repair.status != "passing":
        return repair
    return replace(
        repair,
        message=f"What failed in {listed(reports)} passes here. The report may be of other code, or"
        " the failure may be flaky or depend on that machine.",
    )
