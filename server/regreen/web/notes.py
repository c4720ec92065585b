"""The pages on notes: the list and its search, one note to mark and link, and the graph."""

from collections import Counter
from collections.abc import Callable
from typing import get_args

from msgspec.structs import replace
from starlette.responses import Response

from regreen.api import (
    Browsing,
    Kind,
    Link,
    Note,
    Recalled,
    RegreenError,
    Relation,
    Usage,
    disputed,
)
from regreen.web import drawing
from regreen.web.visit import Visit

_CANDIDATES = 8
_MOST_ROWS = 50
_DONE = {
    "correct": "Marked correct.",
    "wrong": "Marked wrong. It is kept, and no longer recalled.",
    "linked": "Linked.",
    "unlinked": "The link is gone.",
}


def listing(visit: Visit) -> Response:
    browsing, doubted = Browsing(visit.workspace), disputed(visit.workspace.upkeep.events())
    states: dict[str, Callable[[Note], bool]] = {
        "": lambda note: True,
        "to review": lambda note: _awaits_a_person(note) or note.id in doubted,
        "verified": lambda note: bool(note.verified),
        "wrong": lambda note: note.verified is False,
        "superseded": lambda note: "superseded_by" in note.links,
    }
    kind = visit.choice("kind", ("", *get_args(Kind)))
    holds = states[visit.choice("state", list(states))]
    found = list(filter(holds, browsing.find(visit.field("q"))))
    paged = visit.paged([note for note in found if kind in ("", note.kind)])
    return visit.page(
        "notes.html",
        paged=paged,
        rows=visit.workspace.notes.against_code(map(Recalled, paged.rows)),
        kinds={"": len(found)} | dict.fromkeys(get_args(Kind), 0) | Counter(n.kind for n in found),
        states=states,
        disputed=doubted,
        browsing=browsing,
    )


def _awaits_a_person(note: Note) -> bool:
    return not note.is_a_persons and note.in_force and note.status != "dead_end"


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


def graph(visit: Visit) -> Response:
    """Every group of linked notes, or the notes around one."""
    browsing, around = Browsing(visit.workspace), None
    links = browsing.links()
    groups = drawing.groups(links)
    if id := visit.field("around"):
        around = replace(visit, id=id).subject(visit.workspace.notes.get).note
        groups = [group for group in groups if around.id in group]
    paged = visit.paged(groups, 10)
    return visit.page(
        "graph.html",
        paged=paged,
        around=around,
        drawings=[(len(g), drawing.draw(links, around.id if around else g[0])) for g in paged.rows],
        notes=browsing.notes,
        linked=len(links),
        box_size=(drawing.WIDTH, drawing.HEIGHT),
        lines_of=drawing.lines_of,
    )
