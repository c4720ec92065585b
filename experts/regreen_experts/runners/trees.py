"""Looks through trees of files, writes into them and removes them."""

import itertools
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import is_tool_folder

# Ignored data beyond this size is linked, not copied.
MOST_BYTES = 32 << 20
_MOST_FILES = 2000
SMALL_BYTES = 128 << 10

Stamp = tuple[int, int, int]


def scan(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, Stamp]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == ".git" and not prefix:
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                # A process that is still ending has removed it.
                continue
            if not _is_folder(status):
                yield prefix + entry.name, stamp_in_scan(status)
            elif entry.name != "__pycache__":
                yield prefix + entry.name, stamp_in_scan(status)
                yield from scan(entry.path, f"{prefix}{entry.name}/")


def stamp_in_scan(status: os.stat_result) -> Stamp:
    if _is_folder(status):
        return stat.S_IFDIR, 0, 0
    return status.st_mode, status.st_size, status.st_mtime_ns


def is_large(folder: Path) -> bool:
    sizes = itertools.accumulate(stamp[1] for _, stamp in scan(folder))
    return any(size > MOST_BYTES or count > _MOST_FILES for count, size in enumerate(sizes))


def uncopied(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [p.name for p in paths if is_tool_folder(p) or not (p.is_file() or p.is_dir())]


def link(target: Path, place: Path, like: Path) -> None:
    """`like` is what the target stands for, and tells whether it is a folder."""
    with suppress(OSError):
        if sys.platform == "win32" and like.is_dir():
            import _winapi

            # Unlike a symbolic link, a junction needs no developer mode, but a folder that exists.
            target.mkdir(parents=True, exist_ok=True)
            _winapi.CreateJunction(str(target), str(place))
        else:
            place.symlink_to(target)


def write_anew(path: str, data: bytes, mode: int, mtime_ns: int) -> None:
    """Whatever is at the path is replaced, so that nothing is ever written through a link."""
    with suppress(FileNotFoundError):
        _unlink(path)
    with open(path, "xb", opener=lambda path, flags: os.open(path, flags, mode & 0o777)) as file:
        file.write(data)
    os.utime(path, ns=(mtime_ns, mtime_ns))


@contextmanager
def writing_in(parent: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # `copytree` gathers an error for each file.
        is_list = isinstance(error, shutil.Error) and isinstance(error.args[0], list)
        cause = error.args[0][0][2] if is_list else error.strerror or error
        raise RegreenError(
            f"Can't keep a copy of the project in {parent}: {cause}."
            " Make room there, or point TMPDIR at another folder."
        ) from error


def remove(path: Path) -> bool:
    """Whether it is gone. On Windows, what a process has open stays."""
    with suppress(OSError):
        if _is_folder(path.lstat()):
            _remove_folder(path)
        else:
            _unlink(str(path))
    return not os.path.lexists(path)


def _remove_folder(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # This also removes what a test made read-only, but needs room on the disk.
        with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as bin_:
            path.chmod(0o700)
            path.rename(Path(bin_, "removed"))


def _is_folder(status: os.stat_result) -> bool:
    """A junction of Windows passes for a folder, but is a link to the user's own files."""
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return stat.S_ISDIR(status.st_mode)


def _unlink(path: str) -> None:
    try:
        os.unlink(path)
    except PermissionError:
        if sys.platform != "win32" or os.path.islink(path):
            raise
        # Windows keeps a read-only file.
        os.chmod(path, stat.S_IWRITE)
        os.unlink(path)
