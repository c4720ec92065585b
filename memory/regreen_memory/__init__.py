"""Notes on disk, and their recall."""

from regreen_memory.memory import Memory
from regreen_memory.notes.errors import NoteError
from regreen_memory.notes.hunks import Hunk
from regreen_memory.notes.note import CAUSE, FIX, REASON, TRIED, Anchor, Kind, Note, body_of
from regreen_memory.notes.query import Query, Recalled
from regreen_memory.notes.symptom import Symptom
from regreen_memory.store.files import Folders

__all__ = [
    "CAUSE",
    "FIX",
    "REASON",
    "TRIED",
    "Anchor",
    "Folders",
    "Hunk",
    "Kind",
    "Memory",
    "Note",
    "NoteError",
    "Query",
    "Recalled",
    "Symptom",
    "body_of",
]
