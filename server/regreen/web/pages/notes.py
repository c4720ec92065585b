"""The list of notes, and its search."""

from collections import Counter
from collections.abc import Callable
from typing import get_args

from starlette.responses import Response

from regreen.api import Browsing, Kind, Note, Recalled, disputed
from regreen.web.visit import Visit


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
