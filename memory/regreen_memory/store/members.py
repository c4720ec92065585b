"""Notes that were written for one package of a workspace, whose paths start at its folder."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from regreen_memory.notes.note import Note

_PATH = re.compile(r"(?m)^(--- a/|\+\+\+ b/|FAILED |  in (?=[^\s:]+::))(\S.*)")
"""Where a note's diff and its failures name a file."""


class Member(Struct, frozen=True):
    folder: str
    """From the project's root."""
    shared: Path
    private: Path

    def holds(self, path: str) -> bool:
        return any(map(Path(path).is_relative_to, (self.shared, self.private)))

    def read(self, note: Note) -> Note:
        """With its paths from the project's root."""
        return _moved(note, lambda path: f"{self.folder}/{path}")

    def written(self, note: Note) -> Note | None:
        """As its file has it. None if it now tells of a file outside the package."""
        own = _moved(note, lambda path: path.removeprefix(f"{self.folder}/"))
        return own if self.read(own) == note else None


def _moved(note: Note, move: Callable[[str], str]) -> Note:
    return replace(
        note,
        anchors=tuple(replace(anchor, file=move(anchor.file)) for anchor in note.anchors),
        body=_PATH.sub(lambda found: found[1] + move(found[2]), note.body),
    )
