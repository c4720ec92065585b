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


def link(target: str, place: Path, like: Path) -> bool:
    """`like` is what the target stands for. False if no kind of link can be made to it.

    Windows allows symbolic links only in developer mode. A hard link is no way out, since changed
    code could write to the user's file through it.
    """
    try:
        place.symlink_to(target, like.is_dir())
    except FileExistsError:
        pass
    except OSError:
        if not like.is_dir():
            return False
        try:
            make_junction(Path(os.path.abspath(place.parent / target)), place)
        except OSError:
            return False
    return True


def copy_whole(original: Path, place: Path) -> None:
    if original.is_dir():
        shutil.copytree(original, place, ignore=_special, ignore_dangling_symlinks=True)
    elif original.is_file():
        shutil.copy2(original, place)


def make_junction(target: Path, place: Path) -> None:
    """It needs no special right, but a local NTFS drive and a folder that exists."""
    if sys.platform != "win32":
        raise OSError
    import _winapi

    target.mkdir(parents=True, exist_ok=True)
    _winapi.CreateJunction(str(target), str(place))


def _special(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [p.name for p in paths if p.name == ".git" or not (p.is_file() or p.is_dir())]


def is_link(path: Path | str) -> bool:
    """A junction is one too."""
    with suppress(OSError):
        status = os.lstat(path)
        return stat.S_ISLNK(status.st_mode) or stat.S_ISDIR(status.st_mode) != _is_folder(status)
    return False


def stamps_of(path: Path) -> object:
    """They change with a file, or with anything in a folder."""
    with suppress(OSError):
        return stamp_in_scan(path.stat()), dict(scan(path))
    return None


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
