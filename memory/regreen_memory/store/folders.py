"""Where notes live, and the lock that their writers take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from regreen_memory.notes.errors import NoteError
from regreen_memory.store.journal import recover
from regreen_memory.store.members import Member


class Folders(Struct, frozen=True):
    root: Path
    """The project."""
    own: Path
    """The user's data on this project: notes not yet shared, hits and the audit log."""
    user: Path
    """The user's data on all projects."""
    cache: Path
    """This project's cache."""
    members: tuple[Member, ...] = ()
    """The packages of a workspace whose own notes are read too. New notes never go there."""

    @property
    def all(self) -> list[Path]:
        return [*self.all_shared, self.private, *(m.private for m in self.members), self.patterns]

    @property
    def all_shared(self) -> list[Path]:
        return [self.shared, *(member.shared for member in self.members)]

    def member_of(self, path: str) -> Member | None:
        return next((member for member in self.members if path and member.holds(path)), None)

    @property
    def shared(self) -> Path:
        return self.root / ".regreen" / "notes"

    @property
    def private(self) -> Path:
        return self.own / "notes"

    @property
    def patterns(self) -> Path:
        return self.user / "notes"

    @property
    def journal(self) -> Path:
        """It exists while several files are being changed as one."""
        return self.own / "journal.json"


@contextmanager
def locked(folders: Folders, seconds: float = 60) -> Iterator[None]:
    """One writer at a time. The system frees the lock of a process that dies."""
    from filelock import FileLock, Timeout

    try:
        folders.user.mkdir(parents=True, exist_ok=True)
        with FileLock(folders.user / "notes.lock", timeout=seconds):
            recover(folders.journal)
            yield
    except Timeout:
        raise NoteError("Another Regreen has been writing notes for a minute. Try again.") from None
    except OSError as error:
        place = error.filename or folders.shared
        raise NoteError(f"Can't write {place}: {error.strerror or error}.") from error
