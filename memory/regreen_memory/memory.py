"""One project's memory: the notes, the changes that can be made to them, and recall."""

import secrets
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from regreen_memory.masking import Gate
from regreen_memory.notes.errors import NoteError
from regreen_memory.notes.fields import keyed, note_of
from regreen_memory.notes.note import Note, Query, Recalled, Relation
from regreen_memory.settings import MemorySettings
from regreen_memory.store.catalog import Catalog
from regreen_memory.store.folders import Folders, locked
from regreen_memory.store.journal import Changes, changed
from regreen_memory.store.ledger import Ledger, Usage, now
from regreen_memory.store.note_store import Store

if TYPE_CHECKING:
    from regreen_memory.recall.recaller import Recall


class Memory:
    """Any thread may call it. `recall`, `capture` and `hit` warn; the rest raise NoteError."""

    def __init__(
        self,
        folders: Folders,
        settings: Callable[[], MemorySettings] = MemorySettings,
        warn: Callable[[str], None] = lambda message: None,
        gate: Callable[[], Gate] = Gate,
    ) -> None:
        self.folders = folders
        self.gate = gate
        self.settings = settings
        self.store = Store(folders)
        self.ledger = Ledger(folders.own)
        self._warn = warn
        self._said: set[str] = set()
        self._seen: Catalog | None = None

    @property
    def catalog(self) -> Catalog:
        """The notes as of the last `refresh` or change. It touches the disk only the first time."""
        if self._seen is None:
            self.refresh()
        return self.store.catalog

    def refresh(self) -> bool:
        """Pick up changes on disk, and say whether there were any since the last call."""
        catalog, seen = self.store.scan(), self._seen
        self._seen = catalog
        if catalog is not seen:
            for broken in catalog.broken:
                self.warn_once(f"Skipped a note: {broken}")
        return catalog is not seen

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._warn(message)

    def get(self, id: str) -> Note:
        """The note with this id, or the only one whose id starts so."""
        notes, id = self.catalog.notes, id.strip().lower()
        found = [id] if id in notes else [key for key in notes if id and key.startswith(id)]
        if not found:
            raise NoteError(f"No note has the id {id!r}. `regreen memory list` shows them all.")
        if len(found) > 1:
            raise NoteError(f"{len(found)} ids start with {id!r}. Give more of the id.")
        return notes[found[0]]

    def recall(self, query: Query, *, wait: bool = False) -> list[Recalled]:
        """The relevant notes, best first. Without `wait`, lexically once the deadline is near."""
        try:
            settings = self.settings()
            if not settings.recalls:
                return []
            self.refresh()
            if not self.catalog.notes:
                return []
            return self.recaller.recall(self.catalog, query, settings, self.ledger.usage(), wait)
        except Exception as error:
            self.warn_once(f"Went on without recall: {error}")
            return []

    @cached_property
    def recaller(self) -> "Recall":
        from regreen_memory.recall.recaller import Recall

        return Recall(self.folders.cache, self.warn_once, self.gate)

    def similarity(self, settings: MemorySettings) -> Callable[[str, str], float | None]:
        """The cosine of two texts, where there is an embedder. Each pair is embedded once."""
        return cache(lambda one, other: self.recaller.similarity(one, other, settings))

    def add(self, note: Note) -> Note:
        """Store a note, or update its near-duplicate. Returns the one that is on disk."""
        from regreen_memory.recall.duplicates import duplicate_of, merged

        note = prepared(replace(note, created=note.created or now()), self.gate())
        settings = self.settings()
        similarity = self.similarity(settings)

        def duplicate() -> Note | None:
            notes = self.store.scan().notes.values()
            return duplicate_of(note, notes, settings.duplicate_score, similarity)

        # Any model is loaded now, and not while other writers wait.
        duplicate()
        with locked(self.folders):
            if (old := duplicate()) is None:
                return self.write("add", [note])[0]
            # What Regreen found out by itself must not rewrite a file of the repository.
            new = old if old.shared and not note.shared else merged(old, note)
            return old if new is old else self.write("update", [new])[0]

    def capture(self, note: Note) -> Note | None:
        """`add` for what Regreen notes down unasked: it has an off switch, and never fails."""
        try:
            return self.add(note) if self.settings().captures else None
        except NoteError as error:
            self.warn_once(f"Kept no note: {error}")
            return None

    def hit(self, ids: Iterable[str]) -> None:
        """Count that something which rested on these notes was accepted."""
        notes = [self.catalog.notes[id] for id in set(ids) if id in self.catalog.notes]
        if not notes or not self.settings().captures:
            return
        try:
            with locked(self.folders):
                usage = self.ledger.usage()
                self.ledger.set_usage(
                    {n.id: Usage(usage.get(n.id, Usage()).hits + 1, now()) for n in notes}
                )
                self.ledger.record("hit", notes)
        except NoteError as error:
            self.warn_once(f"Counted no hit: {error}")

    def verify(
        self, id: str, correct: bool, renew: Callable[[Note], Note] = lambda note: note
    ) -> Note:
        """Mark a note right or wrong. A right one is `renew`ed, and moves into the repository."""

        def marked(note: Note) -> Note:
            if not correct:
                return replace(note, verified=False)
            note = renew(note)
            status = "active" if note.status == "dead_end" else note.status
            shared = note.shared or note.layer != "pattern"
            if shared and not note.shared:
                # It may have been written before one of today's secrets was known.
                note = replace(prepared(note, self.gate()), path=note.path)
            return replace(note, verified=True, confirmed=now(), shared=shared, status=status)

        return self.change(id, "verify correct" if correct else "verify wrong", marked)

    def link(self, id: str, relation: Relation, target: str) -> Note:
        def linked(note: Note) -> Note:
            other = self.get(target)
            if other.id == note.id:
                raise NoteError("A note can't be linked to itself.")
            if relation == "superseded_by" and not other.in_force:
                raise NoteError(f"{other.id} is itself superseded or wrong. Name a note in force.")
            ids = tuple(dict.fromkeys([*note.links.get(relation, ()), other.id]))
            return replace(note, links=note.links | {relation: ids})

        return self.change(id, f"link {relation}", linked)

    def change(self, id: str, action: str, revised: Callable[[Note], Note]) -> Note:
        """Replace a note by what `revised` makes of its latest version."""
        with locked(self.folders):
            self.store.scan()
            note = self.get(id)
            new = revised(note)
            return note if new == note else self.write(action, [new])[0]

    def delete(self, id: str) -> Note:
        """Remove a note, and the links to it."""
        with locked(self.folders):
            notes = self.store.scan().notes
            note = self.get(id)
            Path(note.path).unlink()
            self.ledger.record("delete", [note])
            unlinked = (without_links(other, {note.id}) for other in notes.values())
            self.write("unlink", [n for n in unlinked if n is not notes[n.id] and n.id != note.id])
            return note

    def write(self, action: str, notes: Iterable[Note], also: Changes | None = None) -> list[Note]:
        """Store `prepared` or changed notes, all or none. The caller holds the lock."""
        written, changes = self.store.changes_for(notes)
        with changed(self.folders.journal, {**changes, **(also or {})}):
            self.ledger.record(action, written)
        self.store.scan()
        return written


def prepared(note: Note, gate: Gate) -> Note:
    """A new note as it may be written: checked, redacted, and with an id."""
    if not note.title.strip():
        raise NoteError("A note needs a title.")
    fields = msgspec.to_builtins(note)
    for key in ("title", "body", "tags", "source", "expert"):
        fields[key] = _redacted(fields[key], gate)
    # A value such as a password shows what it is only beside its key.
    fields["environment"] = {
        gate.stored(key): gate.stored(f"{key.upper()}={value}").partition("=")[2]
        for key, value in note.environment.items()
    }
    # Random ids let two branches add notes without a conflict.
    return note_of(keyed(fields | {"id": note.id or secrets.token_hex(5)}))


def without_links(note: Note, ids: set[str]) -> Note:
    kept = {key: tuple(id for id in own if id not in ids) for key, own in note.links.items()}
    return note if kept == note.links else replace(note, links={k: v for k, v in kept.items() if v})


def _redacted(value: Any, gate: Gate) -> Any:
    return gate.stored(value) if isinstance(value, str) else [gate.stored(item) for item in value]
