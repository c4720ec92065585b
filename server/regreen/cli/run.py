"""`regreen run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regreen.cli.options import AllowServices, AsJson, Budget, Expert, Model, ModelUrl, Python

if TYPE_CHECKING:
    from regreen.api import Workspace
    from regreen.cli.terminal import Terminal
    from regreen_experts.pipelines.report import Repair


def run(
    task: Annotated[list[str], typer.Argument(metavar="TASK", help="What to do, in words.")],
    apply: Annotated[
        bool, typer.Option("--apply", help="Write the change, or ask if it is unproved.")
    ] = False,
    expert: Expert = None,
    budget: Budget = None,
    allow_services: AllowServices = None,
    python: Python = None,
    model: Model = None,
    model_url: ModelUrl = None,
    as_json: AsJson = False,
) -> int:
    """Do a task in words: repair, write, refactor, document, add type hints or tests."""
    from regreen.cli.results import conclude
    from regreen.cli.terminal import Terminal

    terminal = Terminal()
    workspace = terminal.project(
        python=python,
        model=model,
        model_url=model_url,
        budget=budget,
        allow_services=allow_services,
    )
    repair = perform(terminal, workspace, " ".join(task), expert)
    return conclude(terminal, workspace, repair, apply=apply, as_json=as_json)


def perform(
    terminal: "Terminal", workspace: "Workspace", words: str, expert: str | None
) -> "Repair":
    from regreen.api.current import current

    return terminal.work(
        lambda job: current(job, workspace, workspace.tasks.run(job, words, expert, Path.cwd()))
    )
