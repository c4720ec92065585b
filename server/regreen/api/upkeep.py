"""What is done to a workspace's notes as a whole."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from regreen.api.base import BaseWorkspace
from regreen.api.notes import Notes, reported
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.notes.anchors import followed
from regreen_experts.notes.first_notes import first_notes
from regreen_memory import Note
from regreen_memory.atomic import write_all
from regreen_memory.exchange import export, importing
from regreen_memory.store.ledger import Event, Usage
from regreen_memory.upkeep import ageing as upkeep


class Upkeep:
    def __init__(self, workspace: BaseWorkspace, notes: Notes) -> None:
        self._workspace = workspace
        self._notes = notes
        self._memory = self._notes.memory

    @reported()
    def init(self) -> tuple[list[Note], int]:
        """The notes that were added, and how many were there already."""
        found = [(note, Usage()) for note in first_notes(self._workspace.snapshot().sources)]
        added = importing.bring_in(self._memory, found, "init")
        return added, len(found) - len(added)

    @reported()
    def bring_in(self, paths: Iterable[Path]) -> tuple[list[Note], int]:
        """The notes that were added, and how many were there already."""
        read_log = self._notes.symptoms_in
        found = [each for path in paths for each in importing.read(path, read_log)]
        added = importing.bring_in(self._memory, found)
        return added, len(found) - len(added)

    def export(self) -> dict[str, object]:
        return export.export_of(self._all(), self.usage(), self._memory.gate())

    def write_digests(self, folder: Path) -> list[Path]:
        texts = export.digests_of(self._all(), self._memory.gate())
        digests = {folder / name: text.encode() for name, text in texts.items()}
        try:
            for path in digests:
                if path.exists() and export.DIGEST_MARK.encode() not in path.read_bytes():
                    raise RegreenError(f"{path} is not a digest. Move it, or name another folder.")
            write_all(digests)
        except OSError as error:
            raise RegreenError(f"Can't write to {folder}: {error.strerror}.") from error
        return list(digests)

    def usage(self) -> dict[str, Usage]:
        return self._memory.ledger.usage()

    def events(self) -> list[Event]:
        return self._memory.ledger.events()

    @reported()
    def decay(self) -> list[Note]:
        return upkeep.decay(self._memory)

    def due(self) -> list[Note]:
        return upkeep.due(self._memory)

    def rebuild(self, job: Job) -> tuple[int, bool]:
        def progress(done: int, total: int) -> None:
            job.check()
            job.report("memory", f"Embedding {done:,} of {total:,} texts")

        return upkeep.rebuild(self._memory, progress)

    @reported()
    def doctor(self, *, fix: bool) -> list[upkeep.Finding]:
        index = self._workspace.snapshot()

        def anchors(note: Note) -> Iterator[tuple[str, Note | None]]:
            if note.layer == "pattern" or not note.in_force:
                return
            moved, lost = followed(index, note)
            if new := dict.fromkeys(str(a) for a in moved.anchors if a not in note.anchors):
                yield f"Its anchor is out of date; the code is at {', '.join(new)}.", moved
            for anchor in lost:
                yield f"{anchor} is gone. Edit the anchor, or delete the note.", None

        return upkeep.doctor(self._memory, anchors, fix=fix)

    def _all(self) -> Iterable[Note]:
        self._memory.refresh()
        return self._memory.catalog.notes.values()
