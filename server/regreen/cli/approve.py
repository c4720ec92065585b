"""`regreen approve`."""

from typing import Annotated

import typer

from regreen.api import RegreenError, counted
from regreen.cli.options import AsJson
from regreen.cli.output import answer
from regreen.cli.terminal import Terminal


def approve(
    yes: Annotated[bool, typer.Option("--yes", help="Approve without being asked.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take every approval back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let this project's .regreen/config.yaml name programs and servers."""
    terminal = Terminal()
    workspace = terminal.workspace()

    def agrees(statement: str) -> bool:
        if not yes and not terminal.can_ask:
            raise RegreenError(f"{statement} There is no terminal to ask on; add --yes to approve.")
        return yes or terminal.ask(f"{statement} Approve?")

    approved = None
    if revoke:
        message = f"Took back {counted(workspace.revoke_approvals(), 'approval')}."
    elif approved := workspace.approve_settings(agrees):
        message = f"Approved {'; '.join(approved)}."
    else:
        message = "Nothing awaits approval." if approved is None else "Nothing was approved."
    answer(as_json, message, {"approved": approved or [], "message": message})
