"""`regreen memory`: the commands on notes."""

from pathlib import Path
from typing import Annotated

import typer

from regreen import api
from regreen.api import RegreenError, counted
from regreen.cli.note_views import nearby, report, show_heading, show_markdown
from regreen.cli.options import AsJson, Log, read_log
from regreen.cli.output import answer, print_json, stdout, text
from regreen.cli.terminal import Terminal

app = typer.Typer(help="Write, read and look after the notes.")

Id = Annotated[str, typer.Argument(metavar="ID", help="A note's id, or its start.")]
KINDS = "case, rejected_solution, pitfall or constraint."
LAYERS = "project, expert, or pattern for all of your projects."


@app.command()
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
    _report_one(as_json, f"{verb} {stored.id}: {nearby(stored.path)}", stored)


@app.command("list")
def list_notes(
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help=KINDS)] = None,
    layer: Annotated[str | None, typer.Option("--layer", metavar="LAYER", help=LAYERS)] = None,
    as_json: AsJson = False,
) -> None:
    """List the notes, newest first."""
    kind = kind and api.chosen(api.Kind, kind, "--kind")
    layer = layer and api.chosen(api.Layer, layer, "--layer")
    terminal, out = Terminal(), stdout()
    workspace = terminal.workspace()
    found = [
        each
        for each in workspace.notes.all()
        if kind in (None, each.note.kind) and layer in (None, each.note.layer)
    ]
    usage = workspace.upkeep.usage()
    if as_json:
        notes = [api.note_record(each.note, usage) | {"stale": each.stale} for each in found]
        print_json({"notes": notes, "warnings": terminal.warnings})
        return
    for each in found:
        own = usage.get(each.note.id)
        show_heading(out, each, "decayed" if own and own.decayed else "")
    if not found:
        out.line("No notes. Accept a fix, or run `regreen memory add` or `regreen init`.")


@app.command()
def show(id: Id, as_json: AsJson = False) -> None:
    """Print one note."""
    workspace, out = Terminal().workspace(), stdout()
    found = workspace.notes.get(id)
    note, record = found.note, api.note_record(found.note, workspace.upkeep.usage())
    if as_json:
        print_json(record | {"stale": found.stale})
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


@app.command()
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
    _report_one(as_json, f"Marked {note.id} {mark}: {nearby(note.path)}", note)


@app.command()
def delete(id: Id, as_json: AsJson = False) -> None:
    """Remove a note, and the links to it."""
    note = Terminal().workspace().notes.delete(id)
    _report_one(as_json, f"Deleted {note.id}: {note.title}", note)


@app.command()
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
    _report_one(as_json, f"{note.id} {how} {', '.join(note.links[how])}", note)


@app.command()
def rebuild(as_json: AsJson = False) -> None:
    """Make the indexes and vectors again from the Markdown."""
    terminal = Terminal()
    workspace = terminal.workspace()
    workspace.settings(ask=True)
    count, embedded = terminal.work(workspace.upkeep.rebuild)
    message = f"Indexed {counted(count, 'note')}{'' if embedded else ', without embeddings'}."
    keys = {"count": count, "embedded": embedded, "warnings": terminal.warnings}
    answer(as_json, message, {"message": message, **keys})


@app.command()
def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be mended.")] = False,
    as_json: AsJson = False,
) -> int:
    """Find broken notes, lost anchors, dead links and secrets."""
    findings, out = Terminal().workspace().upkeep.doctor(fix=fix), stdout()
    left = [finding for finding in findings if not finding.fixed]
    if fixable := sum(finding.fixable for finding in left):
        message = f"{counted(len(left), 'problem')}; --fix mends {fixable}."
    else:
        message = f"{counted(len(left), 'problem')} to mend by hand." if left else "All is well."
    if as_json:
        print_json({"message": message, "problems": findings})
    else:
        for finding in findings:
            place = text(f"{nearby(finding.path)}:{finding.line}: ", "bold")
            out.line(place, finding.message, text(" Mended." * finding.fixed, "green"))
        out.line(message)
    return 1 if left else 0


@app.command()
def decay(as_json: AsJson = False) -> None:
    """Rank lower the notes with no hit in 30 days. Nothing is deleted."""
    notes = Terminal().workspace().upkeep.decay()
    report(as_json, f"Lowered the rank of {counted(len(notes), 'note')}.", notes)


@app.command()
def reverify(as_json: AsJson = False) -> None:
    """List the notes that were last confirmed over 90 days ago."""
    notes = Terminal().workspace().upkeep.due()
    advice = ": `regreen memory verify ID --correct`, or `--wrong`" if notes else ""
    report(as_json, f"{counted(len(notes), 'note')} to check again{advice}.", notes)


@app.command()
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


@app.command("import")
def import_notes(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    as_json: AsJson = False,
) -> None:
    """Add notes from an export, DebugMind's cases, an AGENTS.md or a MEMORY.md."""
    added, known = Terminal().project().upkeep.bring_in(files)
    message = f"Added {counted(len(added), 'note')}"
    message += f"; {known:,} already there." if known else "."
    if not added and not known:
        message = "Found no notes, cases, rules or lessons to import."
    report(as_json, message, added, added=len(added), known=known)


@app.command()
def audit(as_json: AsJson = False) -> None:
    """List what was done to this project's notes on this machine, oldest first."""
    events, out = Terminal().workspace().upkeep.events(), stdout()
    if as_json:
        print_json({"events": events})
        return
    for event in events:
        when = text(f"{event.time.astimezone():%Y-%m-%d %H:%M}  ", "dim")
        out.line(when, f"{event.action:<18}  {event.id:<10}  {event.title}")
    if not events:
        out.line("Nothing has been done to the notes.")


def _report_one(as_json: bool, message: str, note: "api.Note") -> None:
    answer(as_json, message, {"message": message, "id": note.id, "path": note.path})
