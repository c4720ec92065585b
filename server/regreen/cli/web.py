"""`regreen web`."""

from typing import Annotated

import typer

from regreen.cli.options import AllowServices, Model, ModelUrl, Python
from regreen.cli.output import stderr
from regreen.cli.terminal import Terminal


def web(
    port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, help="0 is any free one.")
    ] = 0,
    allow_services: AllowServices = None,
    python: Python = None,
    model: Model = None,
    model_url: ModelUrl = None,
) -> None:
    """Browse the notes, the runs and the experts, and diagnose, in a web browser."""
    from regreen.web.server import serve

    workspace = Terminal().project(
        python=python, model=model, model_url=model_url, allow_services=allow_services
    )
    workspace.settings(ask=True)
    # From here on, nobody watches the terminal for a question.
    workspace.ask = None

    def announce(address: str) -> None:
        stderr().line(f"Serving {workspace.root} to this machine only. Ctrl-C stops it. Open:")
        print(address, flush=True)

    serve(workspace, port, announce)
