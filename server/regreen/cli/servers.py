"""`regreen lsp`, `mcp` and `web`: the commands that start another front door."""

import os
from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.options import REPAIR_FLAGS, with_flags
from regreen.cli.output import stderr
from regreen.cli.terminal import Terminal


def lsp(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Serve the Language Server Protocol on stdin and stdout."""
    from regreen.lsp.stdio import serve

    serve()


@with_flags(REPAIR_FLAGS)
def mcp(
    terminal: Terminal,
    project: Annotated[
        Path | None,
        typer.Option("--project", metavar="FOLDER", help="Default: around the current folder."),
    ] = None,
    rate_limit: Annotated[
        int,
        typer.Option(
            "--rate-limit",
            metavar="N",
            min=1,
            max=1_000_000,
            help="Calls a minute that may write notes or run tests.",
        ),
    ] = 60,
) -> None:
    """Serve the Model Context Protocol on stdin and stdout, for a coding assistant."""
    if project and not (project := project.expanduser()).is_dir():
        raise RegreenError(f"--project names {project}, which is not a folder.")
    root, member = api.place_for([str(project)] if project else ())
    # Desktop clients start their servers in one of these, and a tool would search all of it.
    if not api.can_be_project(root):
        raise RegreenError(f"{root} is not a project. Name one with --project FOLDER.")

    from regreen.mcp.guard import Guard
    from regreen.mcp.server import serve

    # Taken out, so that the project's tests don't inherit it.
    token = os.environ.pop("REGREEN_MCP_TOKEN", "").strip()
    serve(root, terminal.flags, Guard(token, rate_limit), member)


@with_flags(REPAIR_FLAGS)
def web(
    terminal: Terminal,
    port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, help="0 is any free one.")
    ] = 0,
) -> None:
    """Browse the notes, the runs and the experts, and diagnose, in a web browser."""
    from regreen.web.app import serve

    workspace = terminal.project()
    workspace.settings(ask=True)
    # From here on, nobody watches the terminal for a question.
    workspace.ask = None

    def announce(address: str) -> None:
        stderr().line(f"Serving {workspace.root} to this machine only. Ctrl-C stops it. Open:")
        print(address, flush=True)

    serve(workspace, port, announce)
