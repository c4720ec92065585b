"""`regreen memory rebuild`, `doctor`, `decay` and `reverify`."""

from typing import Annotated

import typer

from regreen.api import counted
from regreen.cli.note_views import nearby, report
from regreen.cli.options import AsJson
from regreen.cli.output import answer, print_json, stdout, text
from regreen.cli.terminal import Terminal


def rebuild(as_json: AsJson = False) -> None:
    """Make the indexes and vectors again from the Markdown."""
    terminal = Terminal()
    workspace = terminal.workspace()
    workspace.settings(ask=True)
    count, embedded = terminal.work(workspace.upkeep.rebuild)
    message = f"Indexed {counted(count, 'note')}{'' if embedded else ', without embeddings'}."
    keys = {"count": count, "embedded": embedded, "warnings": terminal.warnings}
    answer(as_json, message, {"message": message, **keys})


def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be mended.")] = False,
    as_json: AsJson = False,
) -> int:
    """Find broken notes, lost anchors, dead links and secrets."""
    from msgspec import to_builtins

    findings, out = Terminal().workspace().upkeep.doctor(fix=fix), stdout()
    left = [finding for finding in findings if not finding.fixed]
    if fixable := sum(finding.fixable for finding in left):
        message = f"{counted(len(left), 'problem')}; --fix mends {fixable}."
    else:
        message = f"{counted(len(left), 'problem')} to mend by hand." if left else "All is well."
    if as_json:
        print_json({"message": message, "problems": to_builtins(findings)})
    else:
        for finding in findings:
            place = text(f"{nearby(finding.path)}:{finding.line}: ", "bold")
            out.line(place, finding.message, text(" Mended." * finding.fixed, "green"))
        out.line(message)
    return 1 if left else 0


def decay(as_json: AsJson = False) -> None:
    """Rank lower the notes with no hit in 30 days. Nothing is deleted."""
    notes = Terminal().workspace().upkeep.decay()
    report(as_json, f"Lowered the rank of {counted(len(notes), 'note')}.", notes)


def reverify(as_json: AsJson = False) -> None:
    """List the notes that were last confirmed over 90 days ago."""
    notes = Terminal().workspace().upkeep.due()
    advice = ": `regreen memory verify ID --correct`, or `--wrong`" if notes else ""
    report(as_json, f"{counted(len(notes), 'note')} to check again{advice}.", notes)
