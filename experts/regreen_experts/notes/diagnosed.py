"""The case that a diagnosis leaves. It stays `unresolved` until a person confirms it."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from regreen_experts.evidence.results import function_id
from regreen_memory import Note, Symptom
from regreen_memory.recall.terms import normalised

SOURCE = "diagnosis"
RESTS_ON = "rests_on_notes"
"""A key of the case's environment: the ids of the notes that earn a hit if it is confirmed."""


def diagnoses_of(notes: Iterable[Note], symptoms: Sequence[Symptom]) -> Iterator[Note]:
    """The unconfirmed diagnoses of this very failure, those marked wrong included."""
    marks = _marks(symptoms)
    return (note for note in notes if _is_open(note) and marks & _marks(note.symptoms))


def rests_on(note: Note) -> list[str]:
    return note.environment.get(RESTS_ON, "").split()


def confirmed(note: Note) -> Note:
    """A diagnosis becomes a case like any other, and gives its hits only once."""
    if not _is_open(note):
        return note
    environment = {key: value for key, value in note.environment.items() if key != RESTS_ON}
    return replace(note, status="active", confidence=1.0, environment=environment)


def _is_open(note: Note) -> bool:
    return (note.source, note.status) == (SOURCE, "unresolved")


def _marks(symptoms: Iterable[Symptom]) -> set[tuple[str, ...]]:
    return {(function_id(s.test), s.exception, *normalised(s.message).split()) for s in symptoms}
