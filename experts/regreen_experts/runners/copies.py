"""Scratch copies of a project, so that candidates never touch the user's files."""

import itertools
import os
import shutil
import stat
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources, is_too_wide, is_tool_folder, repository_root
from regreen_experts.runners.bytecode import lend_bytecode
from regreen_experts.runners.configuration import is_configuration
from regreen_experts.runners.janitor import start_janitor
from regreen_experts.runners.repository import lend_repository
from regreen_experts.runners.trees import (
    MOST_BYTES,
    SMALL_BYTES,
    Stamp,
    is_large,
    remove,
    scan,
    uncopied,
    write_anew,
    writing_in,
)
from regreen_experts.symbols import language_of

_PREFIX = "regreen-copies-"
# This many entries of a large ignored folder are laid one by one, so new files stay in the copy.
_MOST_LINKS = 300


class Copy:
    def __init__(self, sources: Sources, folder: Path) -> None:
        self.sources = sources
        self.folder = folder
        top = repository_root(sources.root) or sources.root
        # A repository of dotfiles does not make the rest of the home folder a neighbour.
        top = sources.root if is_too_wide(top) else top
        self.root = folder / "tree" / (top.name or "project") / sources.root.relative_to(top)
        self._times = itertools.count(1_700_000_000, 2)
        self._top, self._twin_top = top, folder / "tree" / (top.name or "project")
        self._links: dict[Path, Path] = {}
        self._folders = {""}
        self.temporary = folder / "temp"
        """The tests' folder for temporary files."""
        self.root.mkdir(parents=True)
        self._link_surroundings(top)
        self._unscanned = [link for link in self._links if os.path.lexists(link)]
        """The links that `reset` does not look after."""
        self._inode = self.root.stat().st_ino
        unsaved = dict.fromkeys(sources.buffers.keys() - sources.entries.keys(), False)
        for entry, ignored in (sources.entries | unsaved).items():
            with suppress(FileNotFoundError, PermissionError, RegreenError):
                self._lay(entry, ignored)
        lend_bytecode(sources, self.root)
        self._lend_repository()
        self._clean = dict(scan(self.root))
        self._spared: set[str] = set()

    def _lend_repository(self) -> None:
        stand_ins = [link for link, to in self._links.items() if not to.is_relative_to(self.root)]
        if (self.sources.root / ".regreen").is_dir():
            stand_ins.append(self.root / ".regreen")
        paths = [path.relative_to(self._twin_top).as_posix() for path in stand_ins]
        lend_repository(self._top, self._twin_top, paths, self._spelled)
        self._repository = dict(scan(self._twin_top / ".git"))

    def _spelled(self, target: Path, start: Path) -> str:
        # A wrapper shows a copy that is inside the project under other absolute paths.
        is_inside = self.folder.is_relative_to(self._top) and target.is_relative_to(self._top)
        return os.path.relpath(target, start) if is_inside else str(target)

    def _link(self, target: Path, link: Path) -> None:
        self._links[link] = target
        # Windows allows links only in developer mode.
        with suppress(OSError):
            link.symlink_to(self._spelled(target, link.parent), target.is_dir())

    def _link_inside(self, original: Path, twin: Path) -> None:
        """Lay the top levels of a large folder as links to its files and deeper folders."""
        room, waiting = _MOST_LINKS, deque([(original, twin)])
        while waiting:
            original, twin = waiting.popleft()
            names = []
            if original.is_dir() and not original.is_symlink():
                with suppress(OSError), os.scandir(original) as entries:
                    names = [entry.name for entry in itertools.islice(entries, room + 1)]
                if len(names) <= room:
                    room -= len(names)
                    twin.mkdir()
                    waiting.extend((original / name, twin / name) for name in names)
                    continue
            if original.is_file() and original.stat().st_size <= SMALL_BYTES:
                shutil.copy2(original, twin)
            else:
                self._link(original, twin)

    def _link_surroundings(self, top: Path) -> None:
        """A project in a monorepo may read its neighbours through `..`."""
        original, twin = self.sources.root, self.root
        while original != top:
            for neighbour in original.parent.iterdir():
                if neighbour != original and not is_tool_folder(neighbour):
                    self._link(neighbour, twin.parent / neighbour.name)
            original, twin = original.parent, twin.parent

    def _lay(self, entry: str, ignored: bool = False) -> None:
        # Paths are plain text here: for thousands of files, `Path` costs more than the copying.
        original = f"{self.sources.root}/{entry}"
        status = None if entry in self.sources.buffers else os.lstat(original)
        if status and not (stat.S_ISREG(status.st_mode) and status.st_size <= SMALL_BYTES):
            self._lay_other(entry, ignored)
        elif status is None or language_of(entry):
            self._write(entry, self.sources.data(entry))
        elif is_configuration(entry):
            # From the snapshot, which then shows whether it changed after a fix was verified.
            data = self.sources.data(entry)
            write_anew(self._place(entry), data, status.st_mode, status.st_mtime_ns)
        else:
            with open(original, "rb", buffering=0) as file:
                write_anew(self._place(entry), file.read(), status.st_mode, status.st_mtime_ns)

    def _lay_other(self, entry: str, ignored: bool) -> None:
        original, twin = self.sources.root / entry, Path(self._place(entry))
        inside = self.sources.relative(original) if original.is_symlink() else None
        if twin in self._links:
            self._link(self._links[twin], twin)
        elif inside is not None:
            self._link(self.root / inside, twin)
        elif original.is_dir():
            if original.is_symlink() or original.name == "node_modules":
                self._link(original, twin)
            elif is_large(original):
                self._link_inside(original, twin)
            else:
                shutil.copytree(original, twin, ignore=uncopied, ignore_dangling_symlinks=True)
        elif language_of(entry):
            self._write(entry, self.sources.data(entry))
        elif ignored and original.stat().st_size > MOST_BYTES:
            self._link(original, twin)
        else:
            shutil.copy2(original, twin)

    def _place(self, entry: str) -> str:
        """The path of an entry in the copy, whose folder then exists."""
        name, _, last = entry.rpartition("/")
        if last == ".." or entry.startswith("/"):
            raise RegreenError(f"{entry} is outside the project's copy.")
        if name not in self._folders:
            folder = self._place(name)
            with suppress(FileExistsError):
                os.mkdir(folder)
            if os.path.islink(folder) and not Path(folder).resolve().is_relative_to(self.root):
                raise RegreenError(f"{entry} is behind a link that leaves the project's copy.")
            self._folders.add(name)
        return f"{self.root}/{entry}"

    def _write(self, file: str, data: bytes) -> None:
        mode = 0o666
        with suppress(FileNotFoundError):
            mode = os.stat(f"{self.sources.root}/{file}").st_mode
        # Bytecode is matched by size and whole seconds, so no two versions share a time.
        write_anew(self._place(file), data, mode, next(self._times) * 10**9)

    def apply(self, patch: Patch) -> None:
        with writing_in(self.folder.parents[1]):
            for change in patch.changes:
                data = self.sources.encode(change.file, change.after)
                # Applying a fix writes through a link, so the tests must see both files change.
                real = self.sources.relative(Path(change.file)) or change.file
                for file in {change.file, real}:
                    self._write(file, data)
            for file in patch.removed:
                with suppress(FileNotFoundError):
                    os.unlink(self._place(file))

    def is_whole(self) -> bool:
        """Whether `reset` can restore it. Changed code may remove or replace all that it holds."""
        try:
            is_same = self.root.resolve() == self.root and self.root.stat().st_ino == self._inode
        except OSError:
            return False
        return is_same and all(map(os.path.lexists, self._unscanned))

    def check_room(self) -> None:
        """Tests that fail on a full disk say nothing of their code."""
        with writing_in(self.folder.parents[1]), tempfile.TemporaryFile(dir=self.folder) as file:
            file.write(bytes(1 << 16))

    def spare_new_files(self) -> None:
        """Have `reset` spare what a running process has made so far, which it may still need."""
        self._spared = dict(scan(self.root)).keys() - self._clean.keys()

    def release(self) -> None:
        self._spared = set()

    def reset(self) -> None:
        """Undo the patch, and whatever the tests left behind."""
        with writing_in(self.folder.parents[1]):
            if dict(scan(self._twin_top / ".git")) != self._repository:
                remove(self._twin_top / ".git")
                self._lend_repository()
            if (now := self._stamps()) != self._clean:
                self._restore(now)

    def _restore(self, now: dict[str, Stamp]) -> None:
        self._folders = {""}
        changed = (entry for entry, stamp in now.items() if self._clean.get(entry) != stamp)
        stuck = {entry for entry in changed if not remove(self.root / entry)}
        if code := sorted(filter(language_of, stuck & self._clean.keys())):
            # The next candidate would be tested together with this one.
            raise RegreenError(
                f"Can't restore {code[0]} in the project's copy: a test left it open or read-only."
            )
        for entry, stamp in self._clean.items():
            if now.get(entry) != stamp and stat.S_ISDIR(stamp[0]):
                (self.root / entry).mkdir(parents=True, exist_ok=True)
            elif not os.path.lexists(self.root / entry):
                with suppress(FileNotFoundError, RegreenError):
                    self._lay(entry, self.sources.entries.get(entry, False))
        # What is stuck does not count as clean, so the next reset tries again.
        self._clean = {
            entry: self._clean[entry] if entry in stuck else stamp
            for entry, stamp in self._stamps().items()
            if entry in self._clean
        }

    def _stamps(self) -> dict[str, Stamp]:
        return {entry: stamp for entry, stamp in scan(self.root) if entry not in self._spared}


class Copies:
    """Hands out clean copies, and makes another when all are in use."""

    def __init__(
        self,
        sources: Sources,
        make: Callable[[Sources, Path], Copy] = Copy,
        parent: Path | None = None,
    ) -> None:
        """`parent` holds them in place of the folder for temporary files."""
        self._parent = parent or Path(tempfile.gettempdir())
        self._made_parent = not self._parent.exists()
        _remove_abandoned(self._parent)
        self._sources = sources
        self._make = make
        with writing_in(self._parent):
            self._parent.mkdir(exist_ok=True)
            self._scratch = tempfile.TemporaryDirectory(
                prefix=f"{_PREFIX}{os.getpid()}-", dir=self._parent, ignore_cleanup_errors=True
            )
            self.folder = Path(self._scratch.name).resolve()
            (self.folder / ".gitignore").write_text("*\n")
        self._dismiss_janitor = start_janitor(self.folder)
        self._numbers = itertools.count()
        self._idle: list[Copy] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[Copy]:
        with self._lock:
            copy = self._idle.pop() if self._idle else None
        if copy is not None and not copy.is_whole():
            remove(copy.folder)
            copy = None
        if copy is None:
            with writing_in(self._parent):
                copy = self._make(self._sources, self.folder / str(next(self._numbers)))
        else:
            remove(copy.temporary)
            copy.reset()
        try:
            yield copy
        finally:
            copy.release()
            self._idle.append(copy)

    def close(self) -> None:
        self._scratch.cleanup()
        self._dismiss_janitor()
        if self._made_parent:
            with suppress(OSError):
                self._parent.rmdir()


def _remove_abandoned(parent: Path) -> None:
    """Remove the copies of a Regreen that was killed."""
    for folder in parent.glob(f"{_PREFIX}*-*"):
        pid = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if pid.isdigit() and not psutil.pid_exists(int(pid)):
            remove(folder)
