"""All notes at one moment, with the dictionaries that hover reads."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec import Struct

from regreen_memory.notes.note import Anchor, Note

Anchored = dict[str, list[tuple[Anchor, Note]]]


class Broken(Struct, frozen=True):
    """A file that was skipped, and left as it is."""

    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class Catalog:
    """Never changes, so any thread may read it."""

    def __init__(self, entries: Iterable[Note | Broken] = ()) -> None:
        self.notes: dict[str, Note] = {}
        self.broken: list[Broken] = []
        for entry in entries:
            if isinstance(entry, Broken):
                self.broken.append(entry)
            elif (first := self.notes.setdefault(entry.id, entry)) is entry:
                continue
            # Sharing a note copies it first, and a crash may leave both.
            elif first.shared == entry.shared:
                message = f"{first.path} has the id {entry.id} too. Give this note another."
                self.broken.append(Broken(entry.path, 1, message))

    @cached_property
    def by_file(self) -> Anchored:
        return self._anchored(lambda anchor: anchor.file)

    @cached_property
    def by_name(self) -> Anchored:
        """By the last part of the symbol's name."""
        return self._anchored(lambda anchor: anchor.symbol.rpartition(".")[2])

    @cached_property
    def by_digest(self) -> Anchored:
        return self._anchored(lambda anchor: anchor.digest)

    @cached_property
    def general_constraints(self) -> list[Note]:
        return [
            note
            for note in self.notes.values()
            if note.kind == "constraint" and note.in_force and not note.anchors
        ]

    def _anchored(self, key: Callable[[Anchor], str]) -> Anchored:
        found = defaultdict(list)
        for note in self.notes.values():
            if note.in_force:
                for anchor in note.anchors:
                    found[key(anchor)].append((anchor, note))
        return dict(found)
