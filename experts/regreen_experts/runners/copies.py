"""A scratch copy of a project, so that candidates never touch the user's files."""

import itertools
import os
import shutil
import stat
import tempfile
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources, is_too_wide, is_tool_folder, repository_root
from regreen_experts.runners.bytecode import bytecode_in, lend_bytecode
from regreen_experts.runners.configuration import is_configuration
from regreen_experts.runners.repository import lend_repository, repository_state
from regreen_experts.runners.trees import (
    MOST_BYTES,
    SMALL_BYTES,
    Stamp,
    copy_whole,
    is_large,
    is_link,
    link,
    remove,
    scan,
    stamp_in_scan,
    stamps_of,
    uncopied,
    write_anew,
    writing_in,
)
from regreen_experts.symbols import language_of

# This many entries of a large ignored folder are laid one by one, so new files stay in the copy.
_MOST_LINKS = 300


class Copy:
    def __init__(self, sources: Sources, folder: Path, beyond: Collection[Path] = ()) -> None:
        """`beyond` are paths outside the repository that the copy must reach through `..`."""
        self.sources = sources
        self.folder = folder
        top = repository_root(sources.root) or sources.root
        # A repository of dotfiles does not make the rest of the home folder a neighbour.
        top = sources.root if is_too_wide(top) else top
        outside = [path for path in beyond if not (path.is_relative_to(top) or path in top.parents)]
        base = Path(os.path.commonpath([top.parent, *beyond]))
        self._twin_top = folder / "tree" / top.parent.relative_to(base) / (top.name or "project")
        self.root = self._twin_top / sources.root.relative_to(top)
        self._times = itertools.count(1_700_000_000, 2)
        self._top = top
        self._links: dict[Path, Path] = {}
        self._unlinked: dict[Path, tuple[Path, object]] = {}
        """The copies that stand in for links, with their originals and the stamps of both."""
        self._folders = {""}
        self.temporary = folder / "temp"
        """The tests' folder for temporary files."""
        self.root.mkdir(parents=True)
        self._link_surroundings(top)
        # Each link is as high as it can be, so that what lies above the path is there too.
        for path in outside:
            apart = [own for own in (path, *path.parents) if own not in top.parents][-1]
            self._link(apart, folder / "tree" / apart.relative_to(base))
        self._unscanned = [link for link in self._links if os.path.lexists(link)]
        """The links that `reset` does not look after."""
        self._inode = self.root.stat().st_ino
        _ = sources.stamps  # Before any file is read, so that `advance` misses no change.
        unsaved = dict.fromkeys(sources.buffers.keys() - sources.entries.keys(), False)
        for entry, ignored in (sources.entries | unsaved).items():
            with suppress(FileNotFoundError, PermissionError, RegreenError):
                self._lay(entry, ignored)
        lend_bytecode(bytecode_in(sources.root, sources), sources, self.root)
        self._lend_repository()
        self._clean = dict(scan(self.root))
        self._spared: set[str] = set()

    def _lend_repository(self) -> None:
        stand_ins = [link for link, to in self._links.items() if not to.is_relative_to(self.root)]
        stand_ins = [link for link in stand_ins if link.is_relative_to(self._twin_top)]
        if (self.sources.root / ".regreen").is_dir():
            stand_ins.append(self.root / ".regreen")
        paths = [path.relative_to(self._twin_top).as_posix() for path in stand_ins]
        self._lent = repository_state(self._top)
        lend_repository(self._top, self._twin_top, paths, self._spelled)
        self._repository = dict(scan(self._twin_top / ".git"))

    def _spelled(self, target: Path, start: Path) -> str:
        # A wrapper shows a copy that is inside the project under other absolute paths.
        is_inside = self.folder.is_relative_to(self._top) and target.is_relative_to(self._top)
        return os.path.relpath(target, start) if is_inside else str(target)

    def _link(self, target: Path, place: Path) -> None:
        self._links[place] = target
        self._stand_in(target, place)

    def _stand_in(self, target: Path, place: Path) -> None:
        """A link, or else a copy."""
        like = target
        if target.is_relative_to(self.root):
            like = self.sources.root / target.relative_to(self.root)
        if not link(self._spelled(target, place.parent), place, like):
            with writing_in(self.folder.parents[1]):
                copy_whole(like, place)
            self._unlinked[place] = like, (stamps_of(place), stamps_of(like))

    def _link_inside(self, original: Path, twin: Path) -> None:
        """Lay the top levels of a large folder as links to its files and deeper folders."""
        room, waiting = _MOST_LINKS, deque([(original, twin)])
        while waiting:
            original, twin = waiting.popleft()
            names = []
            if original.is_dir() and not original.is_symlink():
                with suppress(OSError), os.scandir(original) as entries:
                    names = [entry.name for entry in itertools.islice(entries, room + 1)]
                # To copy its large files would take long, and a folder can always be linked.
                is_costly = not self._can_link() and any(
                    map(_is_huge, map(original.joinpath, names))
                )
                if len(names) <= room and not is_costly:
                    room -= len(names)
                    twin.mkdir()
                    waiting.extend((original / name, twin / name) for name in names)
                    continue
            if original.is_file() and original.stat().st_size <= SMALL_BYTES:
                shutil.copy2(original, twin)
            else:
                self._link(original, twin)

    def _can_link(self) -> bool:
        with suppress(OSError):
            (trial := self.folder / "link").symlink_to(self.folder)
            return remove(trial)
        return False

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
            if is_link(folder) and not Path(folder).resolve().is_relative_to(self.root):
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
                for file in {change.file, real, *self._copies_of(real)}:
                    self._write(file, data)
            for file in patch.removed:
                with suppress(FileNotFoundError):
                    os.unlink(self._place(file))

    def _copies_of(self, file: str) -> Iterator[str]:
        """Its places in the copies that stand in for links."""
        original = self.sources.root / file
        for place, (like, _) in self._unlinked.items():
            if original.is_relative_to(like) and place.is_relative_to(self.root):
                yield (place.relative_to(self.root) / original.relative_to(like)).as_posix()

    def advance(self, sources: Sources) -> dict[str, bytes | None]:
        """Hold another snapshot. Gives the entries that changed, with the bytes that a file had."""
        entries, self.sources = sources.may_differ(self.sources), sources
        changed = {}
        with writing_in(self.folder.parents[1]):
            for entry in sorted(entries):
                is_wanted = entry in sources.entries or entry in sources.buffers
                before = self._held(entry)
                if not (is_wanted and self._is_same(entry, before)):
                    changed[entry] = before
                    self._remove(entry)
            for entry in changed:
                if entry in sources.entries or entry in sources.buffers:
                    with suppress(FileNotFoundError, PermissionError, RegreenError):
                        self._lay(entry, sources.entries.get(entry, False))
                    self._count_as_clean(entry)
        return changed

    def _held(self, entry: str) -> bytes | None:
        with suppress(OSError):
            if stat.S_ISREG((path := self.root / entry).lstat().st_mode):
                return path.read_bytes()
        return None

    def _is_same(self, entry: str, held: bytes | None) -> bool:
        with suppress(OSError, RegreenError):
            if held is not None and held == self.sources.data(entry):
                modes = (os.stat(top / entry).st_mode for top in (self.root, self.sources.root))
                return entry in self.sources.buffers or len({m & stat.S_IXUSR for m in modes}) == 1
        return False

    def _remove(self, entry: str) -> None:
        """With the folders that the original has lost too, which could still be imported."""
        folders = (str(folder) for folder in reversed(PurePosixPath(entry).parents[:-1]))
        top = next((own for own in folders if not (self.sources.root / own).is_dir()), entry)
        if any(file.startswith(f"{top}/") for file in self.sources.buffers):
            top = entry
        if not (path := self.root / top).parent.resolve().is_relative_to(self.root):
            return
        if self._clean.pop(top, (0,))[0] == stat.S_IFDIR:
            self._clean = {e: own for e, own in self._clean.items() if not e.startswith(f"{top}/")}
            self._folders = {""}
        self._links.pop(path, None)
        self._unlinked.pop(path, None)
        remove(path)

    def _count_as_clean(self, entry: str) -> None:
        for own in (entry, *map(str, PurePosixPath(entry).parents[:-1])):
            with suppress(OSError):
                self._clean[own] = stamp_in_scan(os.lstat(self.root / own))
        if self._clean.get(entry, (0,))[0] == stat.S_IFDIR:
            self._clean.update(scan(self.root / entry, f"{entry}/"))

    def is_whole(self) -> bool:
        """Whether `reset` can restore it. Changed code may remove or replace all that it holds."""
        try:
            is_same = self.root.resolve() == self.root and self.root.stat().st_ino == self._inode
        except OSError:
            return False
        is_same = is_same and all(
            stamps == (stamps_of(place), stamps_of(like))
            for place, (like, stamps) in self._unlinked.items()
        )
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
            is_behind = repository_state(self._top) != self._lent
            if is_behind or dict(scan(self._twin_top / ".git")) != self._repository:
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


def _is_huge(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > MOST_BYTES
