"""What recall is asked, and what it answers."""

from msgspec import Struct

from regreen_memory.notes.note import Anchor, Kind, Note
from regreen_memory.notes.symptom import Symptom


class Query(Struct, frozen=True):
    text: str = ""
    symptoms: tuple[Symptom, ...] = ()
    suspects: tuple[Anchor, ...] = ()
    """The symbols in question, best first."""
    kinds: tuple[Kind, ...] = ()
    """Empty for all."""
    expert: str = ""
    """Leaves out what other experts learned."""
    limit: int | None = None
    """In place of the settings' `max_notes`."""


class Recalled(Struct, frozen=True):
    note: Note
    score: float = 1.0
    stale: bool = False
    """Set by a caller that can read today's code."""
    text: str = ""
    """From `recall`: the note's advice, cut so that all of one answer fits `max_characters`."""
