"""Changes several files as one. What they held is set aside first, to be put back on failure."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from regreen_memory.atomic import STAGED, write_all
from regreen_memory.notes.errors import NoteError

Changes = Mapping[Path, bytes | None]
"""What each file is to hold; None removes it."""


class Entry(Struct, frozen=True):
    """The way back from a change to one file."""

    path: str
    before: bytes | None
    after: str
    """A digest."""

    @property
    def stands(self) -> bool:
        """Whether the file is as the change left it. If not, going back would lose something."""
        return _digest(_content(Path(self.path))) == self.after


class _Journal(Struct, frozen=True):
    format: int
    entries: list[Entry]


def entries_for(changes: Changes) -> list[Entry]:
    return [Entry(str(path), _content(path), _digest(data)) for path, data in changes.items()]


@contextmanager
def changed(journal: Path, changes: Changes) -> Iterator[None]:
    """The changes last only if this block ends well. The caller holds the lock."""
    if len(changes) < 2:
        _apply(changes)
        yield
        return
    write_all({journal: msgspec.json.encode(_Journal(1, entries_for(changes)))})
    try:
        _apply(changes)
        yield
    except BaseException:
        # If this fails too, the journal stays for the next writer.
        with suppress(OSError):
            recover(journal)
        raise
    journal.unlink()


def recover(journal: Path) -> None:
    """Take back the changes of a writer that did not finish. The caller holds the lock."""
    if (data := _content(journal)) is None:
        return
    try:
        found = msgspec.json.decode(data, type=_Journal)
    except msgspec.DecodeError:
        found = None
    if found is None or found.format != 1:
        raise NoteError(f"{journal} is damaged or from a newer Regreen. Upgrade, or remove it.")
    _apply({Path(entry.path): entry.before for entry in found.entries if entry.stands})
    for folder in {Path(entry.path).parent for entry in found.entries}:
        for staged in folder.glob(f".*{STAGED}"):
            staged.unlink(missing_ok=True)
    journal.unlink()


def _apply(changes: Changes) -> None:
    write_all({path: data for path, data in changes.items() if data is not None})
    for path, data in changes.items():
        if data is None:
            path.unlink(missing_ok=True)


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
