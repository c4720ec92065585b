"""Listing and searching notes for a Memory view, and marking one right or wrong."""

import asyncio
from pathlib import Path

from msgspec import Struct

from regreen.api import Recalled, RegreenError, has_words
from regreen.lsp import watch, wording
from regreen.lsp.commands import Reply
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
