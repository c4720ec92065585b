"""What this user did with the notes. It stays out of their files, so that git stays quiet."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from regreen_memory.atomic import write_all
from regreen_memory.notes.note import Note


class Usage(Struct, frozen=True, omit_defaults=True):
    hits: int = 0
    last_hit: datetime | None = None
    decayed: bool = False


class Event(Struct, frozen=True):
    time: datetime
    action: str
    id: str
    title: str


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Ledger:
    """Its writers hold the lock."""

    def __init__(self, folder: Path) -> None:
        self._usage = folder / "usage.json"
        self._audit = folder / "audit.jsonl"

    def usage(self) -> dict[str, Usage]:
        try:
            return msgspec.json.decode(self._usage.read_bytes(), type=dict[str, Usage])
        except (OSError, msgspec.DecodeError):
            return {}

    def set_usage(self, changed: Mapping[str, Usage]) -> None:
        write_all(self.changes_for(changed))

    def changes_for(self, changed: Mapping[str, Usage]) -> dict[Path, bytes]:
        return {self._usage: msgspec.json.encode(self.usage() | dict(changed))} if changed else {}

    def record(self, action: str, notes: Iterable[Note]) -> None:
        # The line end comes first, so that a line cut short by a crash spoils no other.
        events = (Event(now(), action, note.id, note.title) for note in notes)
        if data := b"".join(b"\n" + msgspec.json.encode(event) for event in events):
            self._audit.parent.mkdir(parents=True, exist_ok=True)
            with self._audit.open("ab") as file:
                file.write(data)

    def events(self) -> list[Event]:
        """Oldest first."""
        events = []
        for line in self._audit.read_bytes().splitlines() if self._audit.exists() else ():
            with suppress(msgspec.DecodeError, UnicodeError):
                events.append(msgspec.json.decode(line, type=Event))
        return events
