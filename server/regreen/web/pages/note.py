"""One note: reading it, marking it and linking it."""

from typing import get_args

from starlette.responses import Response

from regreen.api import Browsing, Link, RegreenError, Relation, Usage, disputed
from regreen.web.visit import Visit

_CANDIDATES = 8
_MOST_ROWS = 50
_DONE = {
    "correct": "Marked correct.",
    "wrong": "Marked wrong. It is kept, and no longer recalled.",
    "linked": "Linked.",
    "unlinked": "The link is gone.",
}


def show(visit: Visit, problem: str = "") -> Response:
    workspace = visit.workspace
    found, browsing = visit.subject(workspace.notes.get), Browsing(workspace)
    id, words = found.note.id, visit.field("find")
    events = [event for event in workspace.upkeep.events() if event.id == id]
    candidates = [note for note in browsing.find(words) if note.id != id] if words else []
    links = browsing.links().get(id, [])
    return visit.page(
        "note.html",
        400 if problem else 200,
        found=found,
        notes=browsing.notes,
        links=sorted(links, key=lambda link: link.source != id)[:_MOST_ROWS],
        more_links=len(links[_MOST_ROWS:]),
        relations=get_args(Relation),
        candidates=candidates[:_CANDIDATES],
        usage=workspace.upkeep.usage().get(id, Usage()),
        events=events[::-1][:_MOST_ROWS],
        disputed=disputed(events),
        done=_DONE.get(visit.field("done"), ""),
        problem=problem,
    )


def verify(visit: Visit) -> Response:
    mark = visit.choice("mark", ("correct", "wrong"))
    note = visit.workspace.notes.verify(visit.id, mark == "correct")
    return visit.redirect(f"/notes/{note.id}", done=mark)


def link(visit: Visit) -> Response:
    relation = visit.choice("relation", get_args(Relation))
    try:
        note = visit.workspace.notes.link(visit.id, relation, visit.field("target"))
    except RegreenError as error:
        return show(visit, str(error))
    return visit.redirect(f"/notes/{note.id}", done="linked")


def unlink(visit: Visit) -> Response:
    relation = visit.choice("relation", get_args(Relation))
    Browsing(visit.workspace).unlink(Link(visit.field("source"), relation, visit.field("target")))
    return visit.redirect(f"/notes/{visit.id}", done="unlinked")
