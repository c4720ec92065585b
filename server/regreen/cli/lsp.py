"""`regreen lsp`."""

from typing import Annotated

import typer


def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
) -> None:
    """Serve the Language Server Protocol on stdin and stdout."""
    from regreen.lsp.stdio import serve

    serve()
