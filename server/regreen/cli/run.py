"""`regreen run`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.cli.options import REPAIR_FLAGS, AsJson, Budget, Expert, with_flags
from regreen.cli.results import conclude
from regreen.cli.terminal import Terminal


@with_flags(REPAIR_FLAGS)
def run(
    terminal: Terminal,
    task: Annotated[list[str], typer.Argument(metavar="TASK", help="What to do, in words.")],
    apply: Annotated[
        bool, typer.Option("--apply", help="Write the change, or ask if it is unproved.")
    ] = False,
    expert: Expert = None,
    budget: Budget = None,
    as_json: AsJson = False,
) -> int:
    """Do a task in words: repair, write, refactor, document, add type hints or tests."""
    workspace = terminal.project(budget=budget)
    repair = perform(terminal, workspace, " ".join(task), expert)
    return conclude(terminal, workspace, repair, apply=apply, as_json=as_json)


def perform(
    terminal: Terminal, workspace: "api.Workspace", words: str, expert: str | None
) -> "api.Repair":
    repairs, tasks = workspace.repairs, workspace.tasks
    return terminal.work(
        lambda job: repairs.current(job, tasks.run(job, words, expert, Path.cwd()))
    )
