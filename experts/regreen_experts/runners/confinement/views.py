"""Private copies of the folders outside the project in which the tests write."""

import os
import shutil
import stat
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.sources import is_too_wide
from regreen_experts.runners.confinement.rules import Mount
from regreen_experts.runners.trees import MOST_BYTES, SMALL_BYTES, is_large, link, remove, scan

_MOST_ENTRIES = 4000
_LARGEST_FILE = 8 * MOST_BYTES
_BELOW_HOME = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_")


def can_copy(path: Path) -> bool:
    """Whether a view can hold a path that the tests write."""
    if path.parent == path.parent.parent:
        return False
    try:
        is_huge = path.is_file() and path.stat().st_size > _LARGEST_FILE
        return not is_huge and len(os.listdir(path.parent)) <= _MOST_ENTRIES
    except FileNotFoundError:
        return True
    except OSError:
        return False


class View:
    """A folder's stand-in. It has copies of what the tests write, and shows the rest as it is."""

    def __init__(self, folder: Path, copy: Path, written: Collection[str], own: Iterable[Path]):
        self.folder, self.copy = folder, copy
        # Whatever else is in one of these is nothing to the tests.
        is_common = is_too_wide(folder) or _is_for_all(folder)
        holders = {folder / p.relative_to(folder).parts[0] for p in own if folder in p.parents}
        self.copied: list[str] = []
        self.read_only: list[str] = []
        room = 0 if is_common else MOST_BYTES
        for name in os.listdir(folder):
            with suppress(OSError):
                status = (path := folder / name).lstat()
                is_file = stat.S_ISREG(status.st_mode)
                if is_spare := is_file and status.st_size <= min(SMALL_BYTES, room):
                    room -= status.st_size
                if name in written and stat.S_ISSOCK(status.st_mode):
                    # The tests make it anew.
                    continue
                is_small = is_file or (path.is_dir() and name in written and not is_large(path))
                is_wanted = is_small and (is_spare or name in written) and path not in holders
                (self.copied if is_wanted or path.is_symlink() else self.read_only).append(name)
        self._clean: object = None

    def holds(self, path: Path) -> bool:
        """Whether a folder below this one is copied whole."""
        return self.folder in path.parents and path.relative_to(self.folder).parts[0] in self.copied

    def restore(self) -> None:
        self.copy.mkdir(parents=True, exist_ok=True)
        if self._stamps() == self._clean:
            return
        for name in set(os.listdir(self.copy)).difference(self.read_only):
            remove(self.copy / name)
        for name in self.copied:
            real, twin = self.folder / name, self.copy / name
            with suppress(FileNotFoundError, PermissionError, shutil.Error):
                if real.is_dir() and not real.is_symlink():
                    shutil.copytree(real, twin, symlinks=True)
                else:
                    shutil.copy2(real, twin, follow_symlinks=False)
        self._clean = self._stamps()

    def _stamps(self) -> object:
        read_only = set(self.read_only)
        return {
            name: own for name, own in scan(self.copy) if name.partition("/")[0] not in read_only
        }


def _is_for_all(folder: Path) -> bool:
    is_temporary = folder == Path(tempfile.gettempdir()).resolve()
    return is_temporary or bool(folder.stat().st_mode & stat.S_ISVTX)


def _views(written: Mapping[Path, set[str]], own: Collection[Path], place: Path) -> list[View]:
    """Outer folders come first."""
    views: list[View] = []
    for folder in sorted(written):
        if folder.is_dir() and not any(view.holds(folder) for view in views):
            views.append(View(folder, place / str(len(views)), written[folder], own))
    return views


def _by_folder(paths: Iterable[Path]) -> dict[Path, set[str]]:
    names = defaultdict(set)
    for path in paths:
        names[path.parent].add(path.name)
    return names


def mounted(paths: Iterable[Path], own: Collection[Path], place: Path) -> list[View]:
    """Views for Linux to show at the folders' own paths."""
    views = _views(_by_folder(paths), own, place)
    for view in views:
        view.restore()
        for name in view.read_only:
            (Path.mkdir if (view.folder / name).is_dir() else Path.touch)(view.copy / name)
    return views


def as_mount(view: View) -> Mount:
    return Mount(str(view.folder), str(view.copy), view.read_only)


def in_new_home(paths: Iterable[Path], own: Collection[Path], place: Path) -> list[View]:
    """Views of folders below HOME, joined by links into another HOME, which is the first's copy."""
    home, written = Path.home().resolve(), _by_folder(paths)
    for folder in list(written):
        for above in folder.parents[: len(folder.relative_to(home).parts)]:
            written.setdefault(above, set())
    views = _views(written, own, place)
    copies = {view.folder: view.copy for view in views}
    for view in views:
        view.restore()
    for view in views:
        for name in view.read_only:
            link(str(copies.get(real := view.folder / name, real)), view.copy / name, real)
    return views


def moved_home(env: Mapping[str, str], home: Path) -> dict[str, str]:
    """The variables by which programs find their folders below HOME."""
    moved = {"HOME": str(home)}
    for name, value in env.items():
        if name.startswith(_BELOW_HOME) and Path(value).is_relative_to(Path.home()):
            moved[name] = str(home / Path(value).relative_to(Path.home()))
    return moved
