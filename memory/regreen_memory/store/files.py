"""Where notes live, and how a file there is replaced."""

import os
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from regreen_memory.notes.errors import NoteError

STAGED = ".staged"
"""The suffix of a file that is still being written, or whose writer was killed."""


class Folders(Struct, frozen=True):
    root: Path
    """The project."""
    own: Path
    """The user's data on this project: notes not yet shared, hits and the audit log."""
    user: Path
    """The user's data on all projects."""
    cache: Path
    """This project's cache."""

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

    from regreen_memory.store.journal import recover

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


def move_over(staged: Path, path: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, has either file open."""
    for seconds in (0.01, 0.05, 0.2, 0.7):
        with suppress(PermissionError):
            staged.replace(path)
            return
        time.sleep(seconds)
    staged.replace(path)


def write_all(contents: Mapping[Path, bytes], *, durable: bool = True) -> None:
    """Replace each file in one step, and none unless all could be written out."""
    staged: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{secrets.token_hex(8)}{STAGED}")
            with staged[path].open("xb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
        for path in list(staged):
            move_over(staged[path], path)
            del staged[path]
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
