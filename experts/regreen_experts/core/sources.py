"""A project's files as the user sees them: the disk, with unsaved buffers laid over it.

A *file* is a POSIX path relative to the root. Text keeps its line ends and has no BOM.
"""

import io
import os
import re
import time
import tokenize
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.ignoring import Rules
from regreen_experts.core.stamps import Listings, stamp_of

_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".regreen", "__pycache__"}
    | {".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def split_lines(text: str) -> list[str]:
    """Lines with their ends, as editors count them: a form feed or U+2028 ends no line."""
    return _LINE.findall(text)


def line_end(text: str) -> str:
    """The line end that `text` uses."""
    found = re.search(r"\r\n|\r|\n", text)
    return found.group() if found else "\n"


def is_tool_folder(folder: Path) -> bool:
    """Whether a folder holds an environment, a repository or a cache, not the project's files."""
    return (
        folder.name in _TOOL_FOLDERS
        or os.path.isfile(folder / "pyvenv.cfg")
        or os.path.isdir(folder / "conda-meta")
    )


def is_too_wide(folder: Path) -> bool:
    """Whether it is the home folder, holds it, or is the top of a disk. None is ever a project."""
    folder = folder.resolve()
    if folder == folder.parent:
        return True
    home = Path.home().resolve()
    # By identity, since a disk that ignores case has many spellings for one folder.
    with suppress(OSError):
        return any(top.exists() and folder.samefile(top) for top in (home, *home.parents))
    return False


def repository_root(folder: Path) -> Path | None:
    return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), None)


def repository_parents(folder: Path) -> list[Path]:
    """The folders above this one in its repository, the nearest first."""
    top = repository_root(folder) or folder
    return [parent for parent in folder.parents if parent.is_relative_to(top)]


def _walk(folder: str, prefix: str, rules: Rules, seen: Listings) -> Iterator[tuple[str, bool]]:
    try:
        entries = seen.read(folder)
        if prefix and ".git" in entries:
            rules = rules.as_git_says(folder)
        if ".gitignore" in entries:
            rules = rules.with_those_of(folder)
        rules.catch_up(folder, entries)
    except OSError:
        return
    if prefix and not entries:
        # git knows no empty folder, but the tests may write into it.
        yield prefix.removesuffix("/"), True
    may_be_environment = "pyvenv.cfg" in entries or "conda-meta" in entries
    if prefix and may_be_environment and is_tool_folder(Path(folder)):
        return
    for name, entry in entries.items():
        if not entry.is_dir():
            if entry.is_file() and name != ".git":
                yield prefix + name, rules.ignore(folder, name)
        elif name not in _TOOL_FOLDERS:
            is_ignored = name == "node_modules" or rules.ignore(folder, name + "/")
            if not is_ignored and not entry.is_symlink():
                yield from _walk(f"{folder}/{name}", f"{prefix}{name}/", rules, seen)
            elif not is_tool_folder(Path(entry.path)):
                yield prefix + name, is_ignored


class Sources:
    """A snapshot: each file is read once, so a long repair sees one version of it."""

    def __init__(
        self,
        root: Path,
        buffers: Mapping[str, str] | None = None,
        gone: frozenset[str] = frozenset(),
    ) -> None:
        """The files in `gone` count as absent from the disk."""
        self.root = root.resolve()
        self.buffers = dict(buffers or {})
        self.gone = gone
        self.is_altered = False
        """Whether it holds code that is not the user's own of today, and must run confined."""
        self._made = time.time_ns()
        self._listings = Listings(_TOOL_FOLDERS)
        self._disk: dict[str, bytes] = {}
        self._text: dict[str, str] = {}
        self._outside: dict[str, bool] = {}

    @cached_property
    def entries(self) -> dict[str, bool]:
        """Every file and link, and whether git ignores it. An ignored folder is one entry."""
        return dict(self.walk())

    @cached_property
    def files(self) -> list[str]:
        """The files that git does not ignore, unsaved new ones included."""
        kept = {file for file, ignored in self.entries.items() if not ignored}
        return sorted(kept | (self.buffers.keys() - self.entries.keys()))

    def walk(self) -> Iterator[tuple[str, bool]]:
        """The `entries`, for a caller that may not want them all."""
        if is_too_wide(self.root):
            return iter(())
        rules = Rules()
        for parent in reversed(repository_parents(self.root)):
            rules = rules.with_those_of(parent.as_posix())
        rules = rules.as_git_says(self.root.as_posix()) if repository_root(self.root) else rules
        found = _walk(self.root.as_posix(), "", rules, self._listings)
        return (entry for entry in found if entry[0] not in self.gone) if self.gone else found

    @cached_property
    def stamps(self) -> dict[str, object]:
        """For each entry, what changes whenever it does. None if that can't be relied on."""
        return {entry: stamp_of(f"{self.root}/{entry}", self._made) for entry in self.entries}

    def follow(self, earlier: "Sources") -> None:
        """Spare this snapshot the walk, if no file has come or gone since an earlier one."""
        if "entries" not in vars(self) and earlier.entries and earlier._listings.hold():
            self.entries, self._listings = earlier.entries, earlier._listings

    def may_differ(self, other: "Sources") -> set[str]:
        """At least the entries and unsaved files in which two snapshots differ."""
        ours, theirs = self.stamps, other.stamps
        touched = {entry for entry, own in ours.items() if own is None or own != theirs.get(entry)}
        laid = self.buffers.keys() | other.buffers.keys()
        touched.update(file for file in laid if self.buffers.get(file) != other.buffers.get(file))
        return touched | (self.entries.keys() ^ other.entries.keys())

    def with_buffers(self, buffers: Mapping[str, str]) -> Self:
        """The same snapshot with more text laid over it."""
        laid = copy(self)
        vars(laid).pop("files", None)
        laid.entries, laid.buffers = self.entries, {**self.buffers, **buffers}
        laid.is_altered, laid._outside = True, {}
        return laid

    def without(self, files: Collection[str]) -> Self:
        """The same snapshot with these files taken away."""
        laid = self.with_buffers({})
        laid.gone = self.gone.union(files)
        laid.entries = {entry: own for entry, own in self.entries.items() if entry not in laid.gone}
        laid.buffers = {file: text for file, text in self.buffers.items() if file not in files}
        return laid

    def relative(self, path: Path) -> str | None:
        """The file that `path` names, through any symlinks; None if it is outside the project."""
        real = (self.root / path).resolve()
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None

    def leads_out(self, file: str) -> bool:
        """Whether it lies outside the project, by its path or through a link."""
        path = os.path.join(self.root, file)
        place = path if os.path.islink(path) else os.path.dirname(path)
        if place not in self._outside:
            self._outside[place] = not Path(os.path.realpath(place)).is_relative_to(self.root)
        return self._outside[place]

    def exists(self, file: str) -> bool:
        if file in self.buffers:
            return True
        return file not in self.gone and (file in self._disk or os.path.isfile(self.root / file))

    def read(self, file: str) -> str:
        if file in self.buffers:
            return self.buffers[file].removeprefix("\ufeff")
        if file not in self._text:
            if self.leads_out(file):
                raise RegreenError(f"{file} leads out of the project, so it is not read.")
            self._text[file] = self.decode(file, self._on_disk(file))
        return self._text[file]

    @staticmethod
    def decode(file: str, data: bytes) -> str:
        try:
            return data.decode(_encoding(data))
        except (SyntaxError, UnicodeDecodeError) as error:
            raise RegreenError(
                f"{file} is not in the encoding that it declares (UTF-8 by default): {error}"
            ) from error

    def data(self, file: str) -> bytes:
        """The bytes that the file would hold if the user saved it now."""
        return self.encode(file, self.read(file)) if file in self.buffers else self._on_disk(file)

    def encode(self, file: str, text: str) -> bytes:
        """`text` as bytes in the encoding that it declares, with the file's BOM if it has one."""
        bom = "\ufeff" if self.has_bom(file) else ""
        try:
            return (bom + text).encode(_encoding(text.encode()))
        except (SyntaxError, UnicodeEncodeError) as error:
            raise RegreenError(f"{file} can't be saved in its encoding: {error}") from error

    def has_bom(self, file: str) -> bool:
        return os.path.isfile(self.root / file) and self._on_disk(file).startswith(b"\xef\xbb\xbf")

    def _on_disk(self, file: str) -> bytes:
        if file not in self._disk:
            try:
                with open(os.path.join(self.root, file), "rb", buffering=0) as opened:
                    self._disk[file] = opened.read()
            except OSError as error:
                raise RegreenError(f"Can't read {file}: {error.strerror}.") from error
        return self._disk[file]


def _encoding(data: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
