"""`regreen memory add`, `verify`, `link` and `delete`."""

from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError
from regreen.cli.logs import read_log
from regreen.cli.memory.options import KINDS, LAYERS, Id
from regreen.cli.note_views import nearby, report_one
from regreen.cli.options import AsJson, Log
from regreen.cli.terminal import Terminal


def add(
    kind: Annotated[str, typer.Option("--kind", metavar="KIND", help=KINDS)],
    title: Annotated[str, typer.Option("--title", metavar="TEXT", help="The note in one line.")],
    body: Annotated[str, typer.Option("--body", metavar="TEXT", help="Markdown.")] = "",
    log: Log = None,
    at: Annotated[
        list[str] | None,
        typer.Option("--at", metavar="FILE::SYMBOL", help="The code that it is about."),
    ] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", metavar="WORD", help="A tag.")] = None,
    severity: Annotated[
        str, typer.Option("--severity", metavar="LEVEL", help="low, medium, high or critical.")
    ] = "medium",
    layer: Annotated[str | None, typer.Option("--layer", metavar="LAYER", help=LAYERS)] = None,
    expert: Annotated[
        str, typer.Option("--expert", metavar="NAME", help="The expert that it is for.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Write a note. If one already says the same, that one is updated."""
    own_layer = api.chosen(api.Layer, layer or ("expert" if expert else "project"), "--layer")
    if (own_layer == "expert") != bool(expert):
        raise RegreenError("--layer expert and --expert NAME go together.")
    # A pattern is the user's own, and belongs to no project.
    notes = (Terminal().workspace() if own_layer == "pattern" else Terminal().project()).notes
    note = api.Note(
        kind=api.chosen(api.Kind, kind, "--kind"),
        title=title,
        body=api.body_of(body, symptoms=notes.symptoms_in(read_log(log))),
        layer=own_layer,
        expert=expert,
        severity=api.chosen(api.Severity, severity, "--severity"),
        tags=tuple(tags or ()),
    )
    known = notes.by_id
    stored = notes.add(note, at or ())
    verb = "Updated its near-duplicate" if stored.id in known else "Added"
    report_one(as_json, f"{verb} {stored.id}: {nearby(stored.path)}", stored)


def verify(
    id: Id,
    correct: Annotated[bool, typer.Option("--correct", help="It holds for today's code.")] = False,
    wrong: Annotated[bool, typer.Option("--wrong", help="Keep it, but never recall it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Mark a note right or wrong."""
    if correct == wrong:
        raise RegreenError("Give either --correct or --wrong.")
    note = Terminal().workspace().notes.verify(id, correct)
    mark = "correct" if correct else "wrong"
    report_one(as_json, f"Marked {note.id} {mark}: {nearby(note.path)}", note)


def link(
    id: Id,
    relation: Annotated[
        str,
        typer.Argument(metavar="RELATION", help="caused_by, variant, fixed_by or superseded_by."),
    ],
    other: Annotated[str, typer.Argument(metavar="OTHER", help="The other note's id.")],
    as_json: AsJson = False,
) -> None:
    """Link one note to another. A superseded note is no longer recalled."""
    how = api.chosen(api.Relation, relation, "RELATION")
    note = Terminal().workspace().notes.link(id, how, other)
    report_one(as_json, f"{note.id} {how} {', '.join(note.links[how])}", note)


def delete(id: Id, as_json: AsJson = False) -> None:
    """Remove a note, and the links to it."""
    note = Terminal().workspace().notes.delete(id)
    report_one(as_json, f"Deleted {note.id}: {note.title}", note)
