"""The user's hand on notes: listing them for a Memory view, marking one, and Remember this."""

import asyncio
import textwrap
from pathlib import Path
from typing import Literal

from msgspec import Struct

from regreen.api import Anchor, Cancelled, Note, Recalled, RegreenError, has_words, language_name
from regreen.lsp import markdown, watch, wording
from regreen.lsp.commands import Reply, Target
from regreen.lsp.project import Project
from regreen.lsp.session import Session


class Mark(Struct, frozen=True):
    id: str
    correct: bool
    uri: str | None = None


async def listed(session: Session, params: object) -> object:
    query = str(getattr(params, "query", None) or "").strip()
    projects = _projects(session, getattr(params, "uri", None))
    found = await asyncio.to_thread(lambda: [n for p in projects for n in _search(p, query)])
    # The user's own notes are in every project.
    return {"notes": list({each.note.path: _entry(session, each) for each in found}.values())}


def _projects(session: Session, uri: object) -> list[Project]:
    found = session.find(uri) if isinstance(uri, str) else None
    return [found[0]] if found else list(session.projects.values())


def _search(project: Project, query: str) -> list[Recalled]:
    """Recall's answer, then whatever holds the words: here the user wants to miss nothing."""
    notes = project.workspace.notes
    literal = [n for n in notes.all() if n.note.status != "dead_end" and has_words(n.note, query)]
    return [*(notes.recall(query) if query else ()), *literal]


def _entry(session: Session, recalled: Recalled) -> object:
    note = recalled.note
    return {
        "id": note.id,
        "kind": note.kind,
        "layer": note.layer,
        "title": note.title,
        "uri": session.spellings.uri(Path(note.path)),
        "anchor": str(note.anchors[0]) if note.anchors else "",
        "verified": note.verified,
        "stale": recalled.stale,
    }


async def mark(session: Session, argument: Mark) -> Reply:
    for project in _projects(session, argument.uri):
        notes = project.workspace.notes
        await asyncio.to_thread(notes.refresh)
        if argument.id in notes.by_id:
            note = await asyncio.to_thread(notes.verify, argument.id, argument.correct)
            watch.notes_changed(session, project)
            word = "right" if argument.correct else "wrong, so it is no longer shown"
            session.client.show(message := f"Marked {word}: {wording.sentence(note.title)}")
            return Reply("done", message)
    raise RegreenError(f"No note has the id {argument.id!r}.")


class Draft(Target, frozen=True):
    title: str | None = None
    body: str | None = None
    kind: Literal["pitfall", "constraint"] | None = None


async def remember(session: Session, argument: Draft) -> Reply:
    project, file = session.choose(argument.uri)
    view, at, kind = project.view, argument.place, argument.kind or "pitfall"
    symbol = view.codebase.outline(file).at(at.line + 1) if at else None
    language = language_name(file)
    subject = symbol.name if symbol else file if language else "this project"
    selected = view.selected(file, argument.range.lsp()).strip("\n") if argument.range else ""
    title = (argument.title or "").strip()
    if not title and session.client.is_plugin:
        title = await session.client.input(f"What should be remembered about {subject}?")
        if not title:
            raise Cancelled
    if at and selected.strip():
        indent = " " * view.column(file, at)
        selected = markdown.block(textwrap.dedent(indent + selected), language or "text")
    note = Note(
        kind=kind,
        title=" ".join(title.split()) or f"{kind.capitalize()} in {subject}",
        body="\n\n".join(filter(None, ((argument.body or "").strip(), selected.strip()))),
        anchors=(Anchor(file),) if language and not symbol else (),
    )
    note = await asyncio.to_thread(project.workspace.notes.add, note, [symbol] if symbol else [])
    watch.notes_changed(session, project)
    message = f"Remembered for {subject}: {wording.sentence(note.title)}"
    if not title:
        # LSP has no way to ask for text, so the user writes it in the note itself.
        is_open = await session.client.open(view.spellings.uri(Path(note.path)), focus=True)
        message = f"Write what to remember in {'the note' if is_open else note.path}, and save it."
    session.client.show(message)
    return Reply("done", message, note.id)
