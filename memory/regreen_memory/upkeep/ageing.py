"""Keeps a memory worth reading: ageing, mending and rebuilding."""

import os
import shutil
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from regreen_memory.atomic import STAGED
from regreen_memory.memory import Memory, prepared, without_links
from regreen_memory.notes.note import Note
from regreen_memory.store.folders import locked
from regreen_memory.store.ledger import Usage, now

DECAY_DAYS, REVERIFY_DAYS = 30, 90

Examine = Callable[[Note], Iterator[tuple[str, Note | None]]]
"""Gives each fault of a note, with the mended note where there is a way to mend it."""


class Finding(Struct, frozen=True):
    path: str
    line: int
    message: str
    fixable: bool = False
    fixed: bool = False


def decay(memory: Memory, days: int = DECAY_DAYS) -> list[Note]:
    """Lower the rank of the notes that nothing has used lately. A hit restores it."""
    with locked(memory.folders):
        usage = memory.ledger.usage()
        idle = {
            note.id: (note, own)
            for note in memory.store.scan().notes.values()
            for own in [usage.get(note.id, Usage())]
            if not own.decayed
            and _is_older(days, _born(note), note.updated, note.confirmed, own.last_hit)
        }
        memory.ledger.set_usage({id: replace(own, decayed=True) for id, (_, own) in idle.items()})
        notes = [note for note, _ in idle.values()]
        memory.ledger.record("decay", notes)
        return notes


def due(memory: Memory, days: int = REVERIFY_DAYS) -> list[Note]:
    """The notes in force that were last confirmed, or else written, long ago. Oldest first."""
    memory.refresh()
    dated = [
        (note.confirmed or _born(note), note)
        for note in memory.catalog.notes.values()
        if note.in_force and note.status != "dead_end"
    ]
    return [note for last, note in sorted(dated, key=lambda pair: pair[0]) if _is_older(days, last)]


def rebuild(memory: Memory, progress: Callable[[int, int], None]) -> tuple[int, bool]:
    """Make every cache again from the Markdown. Gives the count, and whether with vectors."""
    settings = memory.settings()
    shutil.rmtree(memory.folders.cache, ignore_errors=True)
    memory.store.scan(afresh=True)
    memory.refresh()
    return len(memory.catalog.notes), memory.recaller.rebuild(memory.catalog, settings, progress)


def doctor(memory: Memory, examine: Examine, *, fix: bool) -> list[Finding]:
    """What is wrong. A note that can't be read is only ever reported."""
    catalog, gate = memory.store.scan(), memory.gate()
    findings = [Finding(broken.path, broken.line, broken.message) for broken in catalog.broken]

    def dangling(note: Note) -> Iterator[tuple[str, Note | None]]:
        # The target may be one of the broken notes, and come back when that is mended.
        if gone := {id for ids in note.links.values() for id in ids} - catalog.notes.keys():
            mended = None if catalog.broken else without_links(note, gone)
            yield f"It links to {', '.join(sorted(gone))}, which is no note.", mended

    def secrets(note: Note) -> Iterator[tuple[str, Note | None]]:
        if (clean := replace(prepared(note, gate), path=note.path)) != note:
            yield "It holds a secret or a home path.", clean

    for note in catalog.notes.values():
        for check in (dangling, secrets, examine):
            for message, mended in check(note):
                if fix and mended:
                    memory.change(note.id, "mend", lambda latest: _mended(latest, check))  # noqa: B023
                findings.append(Finding(note.path, 1, message, bool(mended), fix and bool(mended)))
    return findings + _leftovers(memory, fix)


def _mended(note: Note, check: Examine) -> Note:
    return next((mended for _, mended in check(note) if mended), note)


def _leftovers(memory: Memory, fix: bool) -> list[Finding]:
    folders = memory.folders
    # Under the lock, no staged file belongs to a living writer.
    with locked(folders):
        paths = [
            path
            for folder in (*folders.all, folders.own)
            if not memory.store.leaves_project(folder)
            for path in Path(folder).glob(f".*{STAGED}")
        ]
        for path in paths if fix else ():
            path.unlink()
    return [Finding(str(path), 1, "A write was cut short here.", True, fix) for path in paths]


def _born(note: Note) -> datetime:
    try:
        return note.created or datetime.fromtimestamp(os.path.getmtime(note.path), UTC)
    except OSError:
        return now()


def _is_older(days: int, *moments: datetime | None) -> bool:
    return max(filter(None, moments)) < now() - timedelta(days=days)
