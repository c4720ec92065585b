"""What becomes of learned notes beside those that are there: add, update or supersede.

Nobody has read a learned note, so it never changes one that a person wrote or marked.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from regreen_memory.notes.note import Note
from regreen_memory.recall.duplicates import Similarity, contradicts, duplicate_of, merged


class Step(Struct, frozen=True):
    action: Literal["add", "update", "supersede"]
    note: Note
    """As it is to be stored. For `supersede` this is the old note, with its link to the new."""


def steps_for(
    notes: Iterable[Note], known: Iterable[Note], threshold: float, similarity: Similarity
) -> list[Step]:
    """`notes` are `prepared`, oldest first. Each is also merged with those before it."""
    places: dict[frozenset[str], dict[str, Note]] = defaultdict(dict)
    unresolved = []
    for old in known:
        places[_place(old)][old.id] = old
        unresolved += [old] if old.status == "unresolved" else []
    steps: dict[str, Step] = {}

    def take(step: Step) -> None:
        earlier = steps.get(step.note.id)
        is_new = earlier is not None and earlier.action == "add"
        steps[step.note.id] = Step("add", step.note) if is_new else step
        places[_place(step.note)][step.note.id] = step.note

    for note in notes:
        beside = list(places[_place(note)].values())
        wrong = [replace(old, verified=None, links={}) for old in beside if old.verified is False]
        if duplicate_of(note, wrong, threshold, similarity):
            continue
        if twin := duplicate_of(note, beside, threshold, similarity):
            if _is_unread(twin) and (updated := merged(twin, note)) is not twin:
                take(Step("update", updated))
            continue
        opposed = [old for old in beside if old.in_force and _are_opposed(old, note)]
        if any(old.timestamp > note.timestamp for old in opposed):
            continue
        take(Step("add", note))
        for old in filter(_is_unread, [*opposed, *(n for n in unresolved if _solves(note, n))]):
            take(Step("supersede", replace(old, links=old.links | {"superseded_by": (note.id,)})))
    return [step for step in steps.values() if step.action != "add" or step.note.in_force]


def _place(note: Note) -> frozenset[str]:
    return frozenset(map(str, note.anchors))


def _is_unread(note: Note) -> bool:
    is_private = not note.shared and note.layer != "pattern"
    return is_private and note.in_force and not note.verified and note.source != "user"


def _are_opposed(old: Note, new: Note) -> bool:
    """One change as a fix and as a rejected solution, or opposite advice on one matter."""
    if not old.diff and not new.diff:
        return old.kind == new.kind != "case" and contradicts(old, new)
    mine, theirs = ([(hunk.removed, hunk.added) for hunk in note.hunks] for note in (old, new))
    return {old.kind, new.kind} == {"case", "rejected_solution"} and bool(mine) and mine == theirs


def _solves(case: Note, unresolved: Note) -> bool:
    tests, open_tests = ({symptom.test for symptom in n.symptoms} for n in (case, unresolved))
    return case.kind == "case" and bool(open_tests - {""}) and open_tests <= tests
