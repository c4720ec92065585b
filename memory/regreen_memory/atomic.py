"""The one way to replace files: a reader sees the old content or the new, never a part."""

import os
import secrets
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

STAGED = ".staged"
"""The suffix of a file that is still being written, or whose writer was killed."""


def write_all(
    contents: Mapping[Path, bytes], *, durable: bool = True, as_edit: bool = False
) -> None:
    """Replace each file in one step, and none unless all could be written out.

    `as_edit` is for the user's own files: each keeps its mode and owner, all are put back if one
    can't be replaced, and the error's `filename` is that one.
    """
    staged: dict[Path, Path] = {}
    replaced: dict[Path, bytes | None] = {}
    try:
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{secrets.token_hex(8)}{STAGED}")
            _write(staged[path], data, 0o600 if as_edit else 0o666, durable)
            if as_edit:
                _copy_rights(path, staged[path])
        for path in list(staged):
            before = path.read_bytes() if as_edit and path.exists() else None
            _move_over(staged[path], path)
            del staged[path]
            replaced[path] = before
    except OSError as error:
        if as_edit:
            _put_back(replaced)
            error.filename = str(path)
        raise
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                # Windows keeps a read-only file.
                temporary.chmod(0o600)
            with suppress(OSError):
                temporary.unlink()


def _write(path: Path, data: bytes, mode: int, durable: bool) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        if durable:
            # Some file systems tell of a full disk only now.
            file.flush()
            os.fsync(file.fileno())


def _copy_rights(path: Path, staged: Path) -> None:
    status = path.stat() if path.exists() else None
    # Written by root, as in a container, the file would no longer be the user's.
    if status and hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(staged, status.st_uid, status.st_gid)
    staged.chmod(stat.S_IMODE(status.st_mode) if status else 0o644)


def _move_over(staged: Path, path: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, has either file open."""
    for seconds in (0.01, 0.05, 0.2, 0.7):
        with suppress(PermissionError):
            staged.replace(path)
            return
        time.sleep(seconds)
    staged.replace(path)


def _put_back(contents: Mapping[Path, bytes | None]) -> None:
    for path, data in contents.items():
        with suppress(OSError):
            if data is None:
                path.unlink()
            else:
                path.write_bytes(data)
