"""`regreen learn`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import counted
from regreen.cli.note_views import report, show_learned
from regreen.cli.options import AsJson, Model, ModelUrl
from regreen.cli.terminal import Terminal

app = typer.Typer(help="Fill the memory from git, past runs and assistants' transcripts.")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change; store nothing.")]


@app.command()
def history(dry_run: DryRun = False, as_json: AsJson = False) -> int:
    """Note the changes that were reverted, and the bug fixes that came with a test."""
    return _learn(
        lambda workspace, job: workspace.learning.history(job, dry_run=dry_run),
        "commit",
        dry_run,
        as_json,
    )


@app.command()
def transcripts(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder with Claude Code's .jsonl files.")
    ],
    dry_run: DryRun = False,
    model: Model = None,
    model_url: ModelUrl = None,
    as_json: AsJson = False,
) -> int:
    """Have a model draw notes from your conversations about this project."""
    return _learn(
        lambda workspace, job: workspace.learning.transcripts(
            job, folder.expanduser(), dry_run=dry_run
        ),
        "excerpt",
        dry_run,
        as_json,
        model=model,
        model_url=model_url,
    )


@app.command()
def runs(
    dry_run: DryRun = False,
    model: Model = None,
    model_url: ModelUrl = None,
    as_json: AsJson = False,
) -> int:
    """Have a model draw notes from past runs now. Mostly this happens by itself."""
    return _learn(
        lambda workspace, job: workspace.learning.runs(job, dry_run=dry_run),
        "run",
        dry_run,
        as_json,
        model=model,
        model_url=model_url,
    )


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


def _learn(
    task: Callable[["api.Workspace", "api.Job"], "api.Learned"],
    unit: str,
    dry_run: bool,
    as_json: bool,
    **flags: object,
) -> int:
    terminal = Terminal()
    workspace = terminal.project(None, **flags)
    if flags:
        workspace.settings(ask=True)
    learned = terminal.work(lambda job: task(workspace, job))
    show_learned(learned, unit, terminal.warnings, dry_run=dry_run, as_json=as_json)
    return 1 if learned.failed else 0
