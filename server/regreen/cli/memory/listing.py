"""`regreen memory list`, `show` and `audit`."""

from typing import Annotated

import typer

from regreen import api
from regreen.cli.memory.options import KINDS, LAYERS, Id
from regreen.cli.note_views import nearby, note_records, show_heading, show_markdown
from regreen.cli.options import AsJson
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal


def list_notes(
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help=KINDS)] = None,
    layer: Annotated[str | None, typer.Option("--layer", metavar="LAYER", help=LAYERS)] = None,
    as_json: AsJson = False,
) -> None:
    """List the notes, newest first."""
    kind, layer = (
        kind and api.chosen(api.Kind, kind, "--kind"),
        layer and api.chosen(api.Layer, layer, "--layer"),
    )
    terminal, out = Terminal(), stdout()
    workspace = terminal.workspace()
    found = [
        each
        for each in workspace.notes.all()
        if kind in (None, each.note.kind) and layer in (None, each.note.layer)
    ]
    usage = workspace.upkeep.usage()
    if as_json:
        print_json({"notes": note_records(found, usage), "warnings": terminal.warnings})
        return
    for each in found:
        own = usage.get(each.note.id)
        show_heading(out, each, "decayed" if own and own.decayed else "")
    if not found:
        out.line("No notes. Accept a fix, or run `regreen memory add` or `regreen init`.")


def show(id: Id, as_json: AsJson = False) -> None:
    """Print one note."""
    workspace, out = Terminal().workspace(), stdout()
    found = workspace.notes.get(id)
    note, record = found.note, note_records([found], workspace.upkeep.usage())[0]
    if as_json:
        print_json(record)
        return
    show_heading(out, found)
    facts = {
        "at": ", ".join(dict.fromkeys(map(str, note.anchors))),
        "tags": ", ".join(note.tags),
        **{str(relation): ", ".join(ids) for relation, ids in note.links.items()},
        "environment": ", ".join(f"{key}={value}" for key, value in note.environment.items()),
        **{key: record[key] for key in ("severity", "source", "created", "confirmed", "hits")},
        "file": nearby(note.path),
    }
    for name, fact in facts.items():
        if fact:
            out.line(text(f"{name:<14}", "dim"), str(fact), indent=2)
    if note.body:
        show_markdown(out, f"\n{note.body}")


def audit(as_json: AsJson = False) -> None:
    """List what was done to this project's notes on this machine, oldest first."""
    from msgspec import to_builtins

    events, out = Terminal().workspace().upkeep.events(), stdout()
    if as_json:
        print_json({"events": to_builtins(events)})
        return
    for event in events:
        when = text(f"{event.time.astimezone():%Y-%m-%d %H:%M}  ", "dim")
        out.line(when, f"{event.action:<18}  {event.id:<10}  {event.title}")
    if not events:
        out.line("Nothing has been done to the notes.")
