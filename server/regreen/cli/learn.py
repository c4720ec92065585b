"""`regreen learn`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import counted
from regreen.cli.note_views import report, show_learned
from regreen.cli.options import MODEL_FLAGS, AsJson, with_flags
from regreen.cli.terminal import Terminal

app = typer.Typer(help="Fill the memory from git, past runs and assistants' transcripts.")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; store nothing.")]


@app.command()
def history(dry_run: DryRun = False, as_json: AsJson = False) -> int:
    """Note the changes that were reverted, and the bug fixes that came with a test."""
    terminal = Terminal()
    return _learn(terminal, terminal.project().learning.history, "commit", dry_run, as_json)


@app.command()
@with_flags(MODEL_FLAGS)
def transcripts(
    terminal: Terminal,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder with Claude Code's .jsonl files.")
    ],
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> int:
    """Have a model draw notes from your conversations about this project."""
    task = partial(_learning(terminal).transcripts, folder=folder.expanduser())
    return _learn(terminal, task, "excerpt", dry_run, as_json)


@app.command()
@with_flags(MODEL_FLAGS)
def runs(terminal: Terminal, dry_run: DryRun = False, as_json: AsJson = False) -> int:
    """Have a model draw notes from past runs now. Mostly this happens by itself."""
    return _learn(terminal, _learning(terminal).runs, "run", dry_run, as_json)


@app.command()
def undo(dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Take back the last batch that was learned."""
    undone = Terminal().project().learning.undo(dry_run=dry_run)
    if undone is None:
        report(as_json, "There is no learned batch to take back.", kept=0)
        return
    when = undone.time.astimezone().strftime("%Y-%m-%d %H:%M")
    message = (
        f"{'Would take' if dry_run else 'Took'} back {counted(len(undone.notes), 'note')}"
        f" from {undone.source}, learned on {when}."
    )
    if undone.kept:
        message += f" Left alone: {undone.kept} that you have marked, edited or deleted since."
    report(as_json, message, undone.notes, kept=undone.kept)


def _learning(terminal: Terminal) -> "api.Learning":
    """With a model, so the user is first asked about settings that await approval."""
    workspace = terminal.project()
    workspace.settings(ask=True)
    return workspace.learning


def _learn(
    terminal: Terminal, task: Callable[..., "api.Learned"], unit: str, dry_run: bool, as_json: bool
) -> int:
    learned = terminal.work(partial(task, dry_run=dry_run))
    show_learned(learned, unit, terminal.warnings, dry_run=dry_run, as_json=as_json)
    return 1 if learned.failed else 0
