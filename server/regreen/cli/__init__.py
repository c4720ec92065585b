"""The command line: a file for each group of commands, which `app.py` lists.

A command takes a workspace from a `Terminal`, which also shows progress and handles Ctrl-C. It
prints the result as JSON, or through a `*views.py` file, and returns its exit status.

    terminal = Terminal()
    location = terminal.work(terminal.project().repairs.locate)

Every command is imported for `--help`, so the engine's names are written `api.Name`: see `api`.
"""

import sys


def main() -> None:
    # An editor waits for the server, which needs neither typer nor rich.
    if sys.argv[1:] in (["lsp"], ["lsp", "--stdio"]):
        from regreen.lsp.stdio import serve

        serve()
    else:
        from regreen.cli.app import run

        run(sys.argv[1:])
