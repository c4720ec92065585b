"""`regreen fix`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.options import REPAIR_FLAGS, AsJson, Budget, Expert, Tests, with_flags
from regreen.cli.results import conclude
from regreen.cli.terminal import Terminal


@with_flags(REPAIR_FLAGS)
def fix(
    terminal: Terminal,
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
    as_json: AsJson = False,
) -> int:
    """Find a change to the source that makes failing tests pass."""
    if apply and branch is not None:
        raise RegreenError("--branch leaves your files alone, so it can't go with --apply.")
    workspace = terminal.project(tests, budget=budget)
    ids = api.ids_of(tests or (), workspace.root, Path())
    new_branch = None if branch is None else api.Branch(workspace, branch)

    def task(job: "api.Job") -> "api.Repair":
        if reports:
            return workspace.repairs.fix_reported(job, reports, ids, expert)
        return workspace.repairs.fix(job, ids, expert=expert)

    repair = terminal.work(lambda job: workspace.repairs.current(job, task(job)))
    return conclude(terminal, workspace, repair, apply=apply, as_json=as_json, branch=new_branch)
