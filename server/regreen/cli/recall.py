"""`regreen recall`."""

from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.note_views import nearby, show_heading, show_markdown
from regreen.cli.options import AsJson, Log, read_log
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal


def recall(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="A question, an error or a name.")
    ] = None,
    log: Log = None,
    top_k: Annotated[
        int | None, typer.Option("--top-k", metavar="N", min=1, help="At most this many notes.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the notes on a question or a failure."""
    asked = " ".join(words or ()).strip()
    if not asked and log is None:
        raise RegreenError("Say what to recall: some TEXT, or a failure's output with --log FILE.")
    terminal, out = Terminal(), stdout()
    workspace = terminal.workspace()
    workspace.settings(ask=True)
    found = workspace.notes.search(asked, read_log(log), top_k)
    if as_json:
        print_json({"notes": api.recalled_records(found), "warnings": terminal.warnings})
        return
    for each in found:
        show_heading(out, each, f"score {each.score:.2f}")
        if advice := each.text.partition("\n")[2]:
            show_markdown(out, advice, indent=2)
        out.row(text(f"  {nearby(each.note.path)}\n", "dim"))
    if not found:
        out.line("No note is relevant.")
