"""Tells cheaply whether files and folders have changed, as git's index does."""

import os
import stat
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress

# Some disks keep times to two seconds, so a second change that soon may leave no trace.
_UNSURE_NS = 2 * 10**9
_MOST_INSIDE = 500


def stamp_of(path: str, moment: int) -> object:
    """None for what is gone, or was changed too shortly before `moment` to rely on its time."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return _stamp_of_folder(path)
    except OSError:
        return None
    return _stamp(status) if _is_sure(status, moment) else None


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _is_sure(status: os.stat_result, moment: int) -> bool:
    return max(status.st_mtime_ns, status.st_ctime_ns) < moment - _UNSURE_NS


def _stamp_of_folder(path: str) -> int:
    """Of its first few hundred entries, from the top down."""
    found: list[tuple[str, object]] = []
    waiting = deque([path])
    while waiting and len(found) < _MOST_INSIDE:
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    found.append((entry.path, _stamp(entry.stat(follow_symlinks=False))))
                elif entry.name != "__pycache__" and not entry.name.startswith("."):
                    found.append((entry.path, None))
                    waiting.append(entry.path)
                if len(found) >= _MOST_INSIDE:
                    break
    return hash(frozenset(found))


class Listings:
    """What the folders of a walk held."""

    def __init__(self, unimportant: Collection[str]) -> None:
        self._unimportant = unimportant
        self._folders: dict[str, tuple[int | None, set[str]]] = {}
        self._rules: dict[str, object] = {}

    def read(self, folder: str) -> dict[str, os.DirEntry[str]]:
        moment = _time_of(folder)
        entries = {entry.name: entry for entry in os.scandir(folder)}
        self._folders[folder] = moment, entries.keys() - self._unimportant
        if ".gitignore" in entries:
            self._rules[entries[".gitignore"].path] = _stamp(entries[".gitignore"].stat())
        return entries

    def hold(self) -> bool:
        """Whether a new walk would find the same. Many editors replace the file that they save."""
        try:
            for folder, (before, names) in list(self._folders.items()):
                if (moment := _time_of(folder)) is None or moment != before:
                    if set(os.listdir(folder)).difference(self._unimportant) != names:
                        return False
                    self._folders[folder] = moment, names
            return all(_stamp(os.stat(file)) == stamp for file, stamp in self._rules.items())
        except OSError:
            return False


def _time_of(folder: str) -> int | None:
    status = os.stat(folder)
    return status.st_mtime_ns if _is_sure(status, time.time_ns()) else None
