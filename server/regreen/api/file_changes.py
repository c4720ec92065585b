"""Tells when any program changes one of a project's own files. Ignored folders are not watched."""

import os
import posixpath
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from regreen.api.results import changed_at
from regreen_experts.core.editor_files import is_of_an_editor
from regreen_experts.core.env_files import is_env_file
from regreen_experts.core.sources import Sources, is_tool_folder

FileChanges = dict[str, float]
"""When each file was written or removed."""

_RETRY_SECONDS = 30.0
_BEFORE_SECONDS = 0.5
"""The caller may have taken its snapshot just before it began to watch."""
# Elsewhere one watch covers a whole tree at no cost, and a watch on a folder may lock it.
_BY_FOLDER = sys.platform == "linux"


@contextmanager
def watching_files(
    root: Path, changed: Callable[[FileChanges], object], pause_ms: int = 40
) -> Iterator[None]:
    """While this lasts, a thread calls `changed` whenever the changes have paused."""
    stop, since = threading.Event(), time.time() - _BEFORE_SECONDS

    def keep_watch() -> None:
        tree = _Tree(root, since)
        if found := tree.folders_changed():
            changed(found)
        while not stop.is_set():
            try:
                tree.watch(changed, stop, pause_ms)
            except (OSError, RuntimeError) as error:
                # A folder has just gone, or the system has no watch left. Then this polls.
                stop.wait(0.2 if isinstance(error, FileNotFoundError) else _RETRY_SECONDS)
                if found := tree.look():
                    changed(found)

    threading.Thread(target=keep_watch, name="regreen-watch-files").start()
    try:
        yield
    finally:
        stop.set()


class _Tree:
    def __init__(self, root: Path, since: float) -> None:
        self._root, self._looked_at = root, since
        self._entries = Sources(root).entries
        self._folders = set(self._within("."))

    def watch(
        self, changed: Callable[[FileChanges], object], stop: threading.Event, pause_ms: int
    ) -> None:
        """Returns when other folders have to be watched."""
        import watchfiles

        folders = self._folders
        batches = watchfiles.watch(
            *(self._root / folder for folder in (folders if _BY_FOLDER else ["."])),
            watch_filter=None,
            debounce=1000,
            step=pause_ms,
            stop_event=stop,
            rust_timeout=500,
            yield_on_timeout=True,
            poll_delay_ms=2000,
            recursive=not _BY_FOLDER,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            events = [(kind, file) for kind, path in batch if (file := self._file(path))]
            files = {file for _, file in events} - folders
            is_moved = any(file in folders and kind != kind.modified for kind, file in events)
            # Only at the first is the watch known to stand, and files may have changed before.
            is_news = number == 0 or is_moved or not all(map(self._is_as_listed, files))
            found = self.look() if is_news else {}
            found |= {file: self._time(file) for file in filter(self._counts, files)}
            if found:
                changed(found)
            if _BY_FOLDER and (is_moved or self._folders != folders):
                return

    def look(self) -> FileChanges:
        """Walk the project, and tell what has come, gone or been written since the last walk."""
        since, self._looked_at = self._looked_at, time.time()
        before = set(filter(self._counts, self._entries))
        self._entries = Sources(self._root).entries
        self._folders = set(self._within("."))
        now = set(filter(self._counts, self._entries))
        times, are_same = {file: self._time(file) for file in before | now}, before & now
        return {file: at for file, at in times.items() if at > since or file not in are_same}

    def folders_changed(self) -> FileChanges:
        """The only trace of a file that went before the first walk."""
        return {own: at for own in self._folders if (at := self._time(own)) > self._looked_at}

    def _within(self, folder: str) -> Iterator[str]:
        yield folder
        with suppress(OSError), os.scandir(self._root / folder) as found:
            for entry in [each for each in found if each.is_dir(follow_symlinks=False)]:
                own = posixpath.normpath(f"{folder}/{entry.name}")
                # An empty folder is listed as ignored, but the next file may be made there.
                is_ignored = own in self._entries and os.listdir(entry.path)
                if not is_ignored and not is_tool_folder(Path(entry.path)):
                    yield from self._within(own)

    def _file(self, path: str) -> str:
        """Empty for what lies in no folder of the project's own."""
        with suppress(ValueError):
            file = Path(path).relative_to(self._root)
            if file.parent.as_posix() in self._folders and not is_tool_folder(Path(path)):
                return "" if is_of_an_editor(file.as_posix()) else file.as_posix()
        return ""

    def _is_as_listed(self, file: str) -> bool:
        is_there = os.path.lexists(self._root / file)
        return is_there == (file in self._entries) and not file.endswith(".gitignore")

    def _counts(self, file: str) -> bool:
        is_ignored = self._entries.get(file)
        if is_ignored is None or is_of_an_editor(file):
            return False
        return not is_ignored or is_env_file(file)

    def _time(self, file: str) -> float:
        """For a file that is gone, that of its folder."""
        path = self._root / file
        for place in (path, path.parent):
            with suppress(OSError):
                return changed_at(os.lstat(place))
        return time.time()
