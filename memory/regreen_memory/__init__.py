"""Notes on disk, and their recall. It knows nothing of parsers or test runners.

`Memory` is the way in. A `Note` is a Markdown file (`notes/`, `store/`), which `recall/` finds for
a `Query`. `masking/` keeps secrets out, `exchange/` imports and exports, and `upkeep/` ages and
mends. `atomic.py` replaces files, for the rest of Regreen too.

    memory = Memory(folders)
    memory.add(Note(kind="pitfall", title="Money is counted in cents"))
    memory.recall(Query("money in cents"))[0].note.title
"""

from regreen_memory.memory import Memory
from regreen_memory.notes.errors import NoteError
from regreen_memory.notes.hunks import Hunk
from regreen_memory.notes.note import (
    CAUSE,
    FIX,
    REASON,
    TRIED,
    Anchor,
    Kind,
    Note,
    Query,
    Recalled,
    body_of,
)
from regreen_memory.notes.symptom import Symptom
from regreen_memory.store.folders import Folders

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
