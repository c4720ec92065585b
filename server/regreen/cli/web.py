"""`regreen web`."""

from typing import Annotated

import typer

from regreen.cli.options import REPAIR_FLAGS, with_flags
from regreen.cli.output import stderr
from regreen.cli.terminal import Terminal


@with_flags(REPAIR_FLAGS)
def web(
    terminal: Terminal,
    port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, help="0 is any free one.")
    ] = 0,
) -> None:
    """Browse the notes, the runs and the experts, and diagnose, in a web browser."""
    from regreen.web.server import serve

    workspace = terminal.project()
    workspace.settings(ask=True)
    # From here on, nobody watches the terminal for a question.
    workspace.ask = None

    def announce(address: str) -> None:
        stderr().line(f"Serving {workspace.root} to this machine only. Ctrl-C stops it. Open:")
        print(address, flush=True)

    serve(workspace, port, announce)
