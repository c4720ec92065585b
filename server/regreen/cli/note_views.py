"""Notes for a person to read and as `--json` prints them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from regreen import api
from regreen.cli.output import Stream, print_json, stdout, text

_MOST_LISTED = 20
_COLOURS = {"case": "green", "rejected_solution": "red", "pitfall": "yellow", "constraint": "blue"}


def show_heading(out: Stream, found: api.Recalled, *marks: str) -> None:
    note = found.note
    states = {
        "stale": found.stale,
        "verified": note.verified,
        "wrong": note.verified is False,
        "superseded": "superseded_by" in note.links,
        note.status.replace("_", " "): note.status != "active",
        note.expert or note.layer: note.layer != "project",
        "not shared": not note.shared and note.layer != "pattern",
    }
    said = ", ".join(filter(None, [*(state for state, holds in states.items() if holds), *marks]))
    out.line(
        text(f"{note.id:<10}  ", "dim"),
        text(f"{note.kind.partition('_')[0]:<10}  ", _COLOURS[note.kind]),
        text(note.title, "bold"),
        text(f"  ({said})" if said else "", "dim"),
    )


def show_markdown(out: Stream, markdown: str, indent: int = 0) -> None:
    in_diff = False
    for line in markdown.split("\n"):
        if line.startswith("```"):
            in_diff = line.endswith("diff")
        elif in_diff:
            style = {"+": "green", "-": "red", "@": "dim"}.get(line[:1], "")
            out.row(text(" " * indent + line, style))
        else:
            out.line(text(line, "bold" if line.startswith("#") else ""), indent=indent)


def report(as_json: bool, message: str, notes: Iterable[api.Note] = (), **keys: object) -> None:
    """The outcome of a command that changed or picked some notes."""
    if as_json:
        brief = [{"id": n.id, "kind": n.kind, "title": n.title, "path": n.path} for n in notes]
        print_json({"message": message, "notes": brief, **keys})
        return
    out = stdout()
    for note in notes:
        show_heading(out, api.Recalled(note))
    out.line(message)


def show_learned(
    learned: api.Learned, unit: str, warnings: list[str], *, dry_run: bool, as_json: bool
) -> None:
    from msgspec.structs import replace

    message = learned.message(unit, dry_run=dry_run)
    if as_json:
        notes = [api.note_record(step.note, {}) | {"action": step.action} for step in learned.steps]
        counts = {"read": learned.read, "failed": learned.failed, "dry_run": dry_run}
        print_json({"message": message, "notes": notes, **counts, "warnings": warnings})
        return
    out = stdout()
    # What deserves a look comes last, where it stays on the screen.
    steps = sorted(learned.steps, key=lambda step: step.note.kind != "case")
    for step in steps if dry_run else steps[-_MOST_LISTED:]:
        note = step.note
        action = "" if step.action == "add" else f"{step.action}d"
        show_heading(out, api.Recalled(replace(note, shared=True, links={})), action)
        if dry_run:
            out.line(text(", ".join(dict.fromkeys(map(str, note.anchors))), "dim"), indent=4)
            show_markdown(out, note.body, indent=4)
            out.line()
    if not dry_run and steps[:-_MOST_LISTED]:
        out.line(f"… and {len(steps) - _MOST_LISTED:,} more: `regreen memory list` shows all.")
    out.line(message)
    if steps and not dry_run:
        out.line(
            "They stay in your own folder. `regreen memory verify ID --correct` shares one;"
            " `regreen learn undo` takes the last batch back."
        )


def nearby(path: str) -> str:
    """A path from the current folder, if it is below it."""
    here = Path.cwd()
    return str(Path(path).relative_to(here)) if Path(path).is_relative_to(here) else path
