"""`regreen memory export` and `import`."""

from pathlib import Path
from typing import Annotated

import typer

from regreen.api import counted
from regreen.cli.note_views import report
from regreen.cli.options import AsJson
from regreen.cli.output import answer, print_json
from regreen.cli.terminal import Terminal


def export(
    digests: Annotated[
        Path | None,
        typer.Option(
            "--digests",
            metavar="FOLDER",
            help="Write PROJECT.md, EXPERT.md and PATTERN.md instead.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print all notes as JSON, which `import` reads."""
    upkeep = Terminal().workspace().upkeep
    if digests is None:
        print_json(upkeep.export())
        return
    files = list(map(str, upkeep.write_digests(digests)))
    answer(as_json, f"Wrote {', '.join(files)}.", {"files": files})


def import_notes(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    as_json: AsJson = False,
) -> None:
    """Add notes from an export, DebugMind's cases, an AGENTS.md or a MEMORY.md."""
    added, known = Terminal().project().upkeep.bring_in(files)
    message = f"Added {counted(len(added), 'note')}" + (
        f"; {known:,} already there." if known else "."
    )
    if not added and not known:
        message = "Found no notes, cases, rules or lessons to import."
    report(as_json, message, added, added=len(added), known=known)
