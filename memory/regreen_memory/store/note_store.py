"""The notes' files. Reading takes no lock, unless it finds a batch half written."""

import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from regreen_memory.atomic import write_all
from regreen_memory.notes.errors import Malformed, NoteError
from regreen_memory.notes.note import Note
from regreen_memory.store.catalog import Broken, Catalog
from regreen_memory.store.folders import Folders, locked
from regreen_memory.store.members import Member

MAX_BYTES = 1_000_000
_WORTH_CACHING = 100
_BATCH_SECONDS = 5
_RACY_NS = 2_000_000_000
"""File times are coarse: a file this young may change again and keep its time."""

_Stamp = tuple[int, int, int]
_Read = dict[str, tuple[_Stamp | None, Note | Broken]]


class Store:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self._cache = folders.cache / "notes-1.msgpack"
        self._catalog: Catalog | None = None
        self._read: _Read = {}
        self._scanning = threading.Lock()

    @property
    def catalog(self) -> Catalog:
        """The notes as of the last `scan`."""
        return self._catalog or self.scan()

    def scan(self, *, afresh: bool = False) -> Catalog:
        """Read the files that changed. If none did, the catalog is the same object as before."""
        self.settle()
        with self._scanning:
            known = {} if afresh else self._read if self._catalog else self._cached()
            read: _Read = {}
            parsed = 0
            for path, stamp, folder in self._files():
                old = known.get(path)
                if old is not None and stamp is not None and old[0] == stamp:
                    read[path] = old
                elif (entry := self._parse(path, folder)) is not None:
                    read[path] = (stamp, old[1] if old and old[1] == entry else entry)
                    parsed += stamp is not None
            same = read.keys() == self._read.keys() and all(
                entry is self._read[path][1] for path, (_, entry) in read.items()
            )
            self._read = read
            if self._catalog is None or not same:
                self._catalog = Catalog(entry for _, entry in read.values())
            if parsed >= _WORTH_CACHING or afresh:
                good = {path: pair for path, pair in read.items() if isinstance(pair[1], Note)}
                with suppress(OSError, UnicodeError):
                    write_all({self._cache: msgspec.msgpack.encode(good)}, durable=False)
            return self._catalog

    def settle(self) -> None:
        """Wait for a batch that is being written, or take back one whose writer was killed."""
        if os.path.exists(self.folders.journal):
            with suppress(NoteError), locked(self.folders, _BATCH_SECONDS):
                pass

    def changes_for(self, notes: Iterable[Note]) -> tuple[list[Note], dict[Path, bytes | None]]:
        """The notes as they will be stored, and their files. One that has a path is changed."""
        from regreen_memory.notes import markdown

        contents: dict[Path, bytes] = {}
        written, moved = [], []
        for note in notes:
            member = self.folders.member_of(note.path)
            own = member.written(note) if member else None
            folder = self._folder_for(note, member if own else None)
            is_kept = self.folders.member_of(str(folder)) is not None
            path = folder / _file_name(note)
            if note.path:
                source = Path(note.path)
                data = source.read_bytes()
                text = source.read_text("utf-8-sig")
                old = markdown.parse(text, _default_id(note.path))
                text = markdown.revise(text, old, own if own and is_kept else note)
                text = text.replace("\n", "\r\n") if b"\r\n" in data else text
                path = source if source.is_relative_to(folder) else folder / source.name
                moved += [source] if path != source else []
            else:
                text = markdown.render(note)
            if str(path) != note.path and os.path.lexists(path):
                raise NoteError(f"{path} is in the way of the note {note.id}. Mend or move it.")
            contents[path] = text.encode()
            if len(contents[path]) > MAX_BYTES:
                raise NoteError(f"The note is over {MAX_BYTES:,} bytes. Shorten it.")
            # What is acknowledged must be read back.
            markdown.parse(text.replace("\r\n", "\n"), note.id)
            written.append(replace(note, path=str(path), shared=folder in self.folders.all_shared))
        return written, {**contents, **dict.fromkeys(moved)}

    def _folder_for(self, note: Note, member: Member | None) -> Path:
        folders, home = self.folders, member or self.folders
        if note.shared and (note.layer != "pattern" or note.path.startswith(str(home.shared))):
            if self.leaves_project(home.shared):
                raise NoteError(f"{home.shared} is a link out of the project. Remove the link.")
            return home.shared
        return folders.patterns if note.layer == "pattern" else home.private

    def leaves_project(self, folder: Path) -> bool:
        """Whether it is a folder of shared notes that a link has put outside the project."""
        real, root = Path(os.path.realpath(folder)), os.path.realpath(self.folders.root)
        return folder in self.folders.all_shared and not real.is_relative_to(root)

    def _files(self) -> Iterator[tuple[str, _Stamp | None, Path]]:
        settled = time.time_ns() - _RACY_NS
        for folder in self.folders.all:
            if self.leaves_project(folder):
                yield str(folder), None, folder
                continue
            for entry in _markdown_files(str(folder)):
                with suppress(OSError):
                    stat = entry.stat(follow_symlinks=False)
                    stamp = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
                    yield entry.path, stamp if stat.st_mtime_ns < settled else None, folder

    def _parse(self, path: str, folder: Path) -> Note | Broken | None:
        from regreen_memory.notes import markdown

        shared = folder in self.folders.all_shared
        try:
            if path == str(folder) or (shared and os.path.islink(path)):
                raise Malformed("Links are not followed, as they can lead out of the project.")
            if os.path.getsize(path) > MAX_BYTES:
                raise Malformed(f"A note can't be over {MAX_BYTES:,} bytes.")
            note = markdown.parse(Path(path).read_text("utf-8-sig"), _default_id(path))
        except FileNotFoundError:
            return None
        except OSError as error:
            return Broken(path, 1, f"It can't be read: {error.strerror}.")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            return Broken(path, line, "It is not UTF-8. Save it in that encoding.")
        except Malformed as error:
            return Broken(path, error.line, str(error))
        layer = "pattern" if folder == self.folders.patterns else note.layer
        note = member.read(note) if (member := self.folders.member_of(path)) else note
        return replace(note, path=path, shared=shared, layer=layer)

    def _cached(self) -> _Read:
        try:
            data = self._cache.read_bytes()
            return dict(msgspec.msgpack.decode(data, type=dict[str, tuple[_Stamp | None, Note]]))
        except (OSError, msgspec.DecodeError, UnicodeError):
            return {}


def _markdown_files(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        name = entry.name.lower()
        if name.startswith(".") or name == "readme.md":
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _markdown_files(entry.path)
        elif name.endswith(".md") and (entry.is_symlink() or entry.is_file()):
            yield entry


def _default_id(path: str) -> str:
    return re.sub(r"\W+", "-", Path(path).stem).strip("-")[:120]


def _file_name(note: Note) -> str:
    slug = re.sub(r"[\W_]+", "-", note.title.lower()).encode()[:48].decode(errors="ignore")
    return f"{slug.strip('-') or 'note'}-{note.id}.md"
