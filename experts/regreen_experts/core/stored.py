"""A record as a JSON file in the user's folder, marked with its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from regreen_experts.core.errors import RegreenError

T = TypeVar("T", bound=msgspec.Struct)

_MOST_BYTES = 10_000_000


class _Marked(msgspec.Struct):
    format: int


def load(path: Path, shape: type[T]) -> T | None:
    """None if there is no such file. A newer or broken one is an error, and stays as it is."""
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES)
        if msgspec.json.decode(data, type=_Marked).format > 1:
            raise RegreenError(f"{path} was written by a newer Regreen. Update this one.")
        return msgspec.json.decode(data, type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise RegreenError(f"Can't read {path}: {error.strerror}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise RegreenError(f"{path} is broken ({error}). Mend it or delete it.") from error


def store(path: Path, record: msgspec.Struct) -> None:
    from regreen_memory.atomic import write_all

    try:
        write_all({path: msgspec.json.encode(record)}, durable=False)
    except OSError as error:
        raise RegreenError(f"Can't write {path}: {error.strerror}.") from error


class SharedRecord(Generic[T]):
    """A file that several processes read and change. Without it, the record has its defaults."""

    def __init__(self, path: Path, shape: type[T], warn: Callable[[str], None]) -> None:
        self._path = path
        self._shape = shape
        self._warn = warn
        self._known: tuple[tuple[int, ...], T] | None = None

    def read(self) -> T:
        """It never fails: a broken file reads as none, with one warning for each version of it."""
        try:
            status = self._path.stat()
        except OSError:
            return self._shape()
        stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
        if (known := self._known) is None or known[0] != stamp:
            try:
                record = load(self._path, self._shape)
            except RegreenError as error:
                record = None
                self._warn(str(error))
            known = self._known = stamp, record or self._shape()
        return known[1]

    @contextmanager
    def changing(self) -> Iterator[T]:
        """The latest version, which is stored when the block ends."""
        from filelock import FileLock

        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), timeout=10):
                record = load(self._path, self._shape) or self._shape()
                yield record
                store(self._path, record)
                self._known = None
        except OSError as error:
            raise RegreenError(f"Can't write {self._path}: {error.strerror or error}") from error
