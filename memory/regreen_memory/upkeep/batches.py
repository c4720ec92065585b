"""Learned notes are stored a batch at a time, and the latest batches can be taken back."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from regreen_memory.masking import Gate
from regreen_memory.memory import Memory, prepared
from regreen_memory.notes.errors import NoteError
from regreen_memory.notes.note import Note
from regreen_memory.store.folders import locked
from regreen_memory.store.journal import Entry, changed, entries_for
from regreen_memory.store.ledger import now
from regreen_memory.upkeep.merging import Step, steps_for

T = TypeVar("T", bound=Struct)

Cursors = Mapping[str, Struct]
"""How far each source has been read, by a name that suits a file."""

_UNDOABLE = 50


class Undone(Struct, frozen=True):
    source: str
    time: datetime
    notes: tuple[Note, ...]
    """Removed, or as they were before the batch again."""
    kept: int
    """Those that were confirmed, edited or deleted since."""


class _Batch(Struct, frozen=True):
    source: str
    time: datetime
    notes: list[Entry]
    cursors: list[Entry]


def preview(memory: Memory, notes: Sequence[Note]) -> list[Step]:
    """What `commit` would do."""
    return _planner(memory, notes)()


def commit(memory: Memory, source: str, notes: Sequence[Note], cursors: Cursors) -> list[Step]:
    """Store the notes and move the cursors: all of it or, after an error or a kill, none."""
    plan = _planner(memory, notes)
    if not all(note.diff for note in notes):
        # Any model is loaded now, and not while other writers wait.
        plan()
    with locked(memory.folders):
        steps = plan()
        written, files = memory.store.changes_for(step.note for step in steps)
        moved = {_cursor_path(memory, name): _encoded(each) for name, each in cursors.items()}
        changes = {**files, **moved}
        if steps:
            earlier = _batches(memory)
            number = int(earlier[-1].stem) + 1 if earlier else 1
            batch = _Batch(source, now(), entries_for(files), entries_for(moved))
            changes[memory.folders.own / "batches" / f"{number:09}.json"] = _encoded(batch)
            changes |= dict.fromkeys(earlier[: 1 - _UNDOABLE])
        steps = [replace(step, note=note) for step, note in zip(steps, written, strict=True)]
        with changed(memory.folders.journal, changes):
            for action in ("add", "update", "supersede"):
                own = [step.note for step in steps if step.action == action]
                memory.ledger.record(f"learn {action}", own)
    return steps


def undo(memory: Memory, *, dry_run: bool = False) -> Undone | None:
    """Take back the latest batch. What it was learned from counts as unread again."""
    with locked(memory.folders):
        if not (batches := _batches(memory)) or not (batch := _read(batches[-1], _Batch)):
            return None
        standing = [entry for entry in batch.notes if entry.stands]
        paths = {entry.path for entry in standing}
        notes = tuple(note for note in memory.store.scan().notes.values() if note.path in paths)
        changes = {Path(entry.path): entry.before for entry in (*standing, *batch.cursors)}
        if not dry_run:
            with changed(memory.folders.journal, changes | {batches[-1]: None}):
                memory.ledger.record("learn undo", notes)
    return Undone(batch.source, batch.time, notes, len(batch.notes) - len(standing))


def cursor(memory: Memory, name: str, shape: type[T]) -> T | None:
    memory.store.settle()
    return _read(_cursor_path(memory, name), shape)


def _planner(memory: Memory, notes: Sequence[Note]) -> Callable[[], list[Step]]:
    """Prepares the notes once. Each call of the result plans against those on disk then."""
    settings, gate = memory.settings(), memory.gate() if notes else Gate()
    dated = (replace(note, created=note.created or now(), shared=False) for note in notes)
    ready = sorted((prepared(note, gate) for note in dated), key=lambda note: note.timestamp)
    similarity = memory.similarity(settings)

    def plan() -> list[Step]:
        known = memory.store.scan().notes.values() if ready else ()
        return steps_for(ready, known, settings.duplicate_score, similarity)

    return plan


def _batches(memory: Memory) -> list[Path]:
    return sorted((memory.folders.own / "batches").glob(f"{'[0-9]' * 9}.json"))


def _cursor_path(memory: Memory, name: str) -> Path:
    return memory.folders.own / "cursors" / f"{name}.json"


def _encoded(record: Struct) -> bytes:
    return msgspec.json.encode({"format": 1, **msgspec.structs.asdict(record)})


def _read(path: Path, shape: type[T]) -> T | None:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise NoteError(f"Can't read {path}: {error.strerror}.") from error
    with suppress(msgspec.DecodeError, UnicodeError):
        if msgspec.json.decode(data, type=dict).get("format") == 1:
            return msgspec.json.decode(data, type=shape)
    raise NoteError(f"{path} is damaged or from a newer Regreen. Upgrade, or remove it.")
