"""The notes of a workspace, seen against its code as it is now."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from regreen.api.base import BaseWorkspace
from regreen.api.codebase import Codebase
from regreen.folders import cache_folder, data_folder, project_folder
from regreen_experts.core.errors import RegreenError
from regreen_experts.evidence.results import Failure, function_id
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.notes.anchors import anchor_at, anchor_of, is_stale, renewed
from regreen_experts.notes.diagnosed import confirmed, rests_on
from regreen_experts.notes.failures import query_of
from regreen_experts.notes.logs import symptoms_in
from regreen_experts.notes.placing import notes_at
from regreen_experts.notes.retyped import Retyped, retyped
from regreen_experts.notes.servers import completed
from regreen_experts.symbols import Reference, Symbol, SymbolIndex
from regreen_memory import Folders, Kind, Memory, Note, NoteError, Query, Recalled, Symptom
from regreen_memory.notes.note import Relation
from regreen_memory.settings import MemorySettings
from regreen_memory.store.members import Member


@contextmanager
def reported() -> Iterator[None]:
    """Memory lies below the engine, and so has an error of its own."""
    try:
        yield
    except NoteError as error:
        raise RegreenError(str(error)) from error


class Notes:
    """The methods down to `retyped` answer from the last `refresh`. The rest may block."""

    def __init__(self, workspace: BaseWorkspace) -> None:
        self._workspace = workspace
        self._shown: bool | None = None
        own = project_folder(workspace.root)
        members = tuple(
            Member(folder, root / ".regreen" / "notes", project_folder(root) / "notes")
            for folder, root in workspace.earlier_roots.items()
        )
        cache = cache_folder() / "memory" / own.name
        folders = Folders(workspace.root, own, data_folder(), cache, members)
        self.shared_folder = folders.shared
        self.memory = Memory(
            folders, self._settings, workspace.warn, lambda: workspace.secrets.gate()
        )

    @property
    def by_id(self) -> Mapping[str, Note]:
        return self.memory.catalog.notes

    @property
    def revision(self) -> object:
        """Equal to an earlier one unless the notes or the off switches have changed since."""
        return self.memory.catalog, self._shown

    def at(self, index: SymbolIndex, symbol: Symbol) -> list[Recalled]:
        return notes_at(self.memory.catalog, index, symbol) if self._is_on() else []

    def on(self, codebase: Codebase, symbol: Symbol) -> list[Recalled]:
        return self.at(codebase.index, symbol)

    def noted_uses(self, codebase: Codebase, file: str) -> list[Reference]:
        """One use in this file of each name that a note is about."""
        noted = self.memory.catalog.by_name
        uses = codebase.index.references(file) if noted else ()
        return list({(use.receiver, use.name): use for use in uses if use.name in noted}.values())

    def retyped(
        self, codebase: Codebase, file: str, placed: Mapping[Symbol, Sequence[Recalled]]
    ) -> list[Retyped]:
        """The rejected solutions that stand in a file again, of the notes `on` its symbols."""
        return retyped(codebase.index, file, placed)

    def refresh(self) -> None:
        """Pick up changes to the notes and the off switches."""
        try:
            self._shown = self._settings().recalls
        except RegreenError:
            self._shown = self._shown is not False
        self.memory.refresh()

    def folders(self) -> list[Path]:
        """Those that notes are read from, whether or not they exist."""
        store = self.memory.store
        return [own for own in self.memory.folders.all if not store.leaves_project(own)]

    def recall(
        self,
        text: str = "",
        *,
        failures: Iterable[Failure] = (),
        suspects: Sequence[Suspect] = (),
        symbol: Symbol | None = None,
        kinds: Iterable[Kind] = (),
        wait: bool = False,
    ) -> list[Recalled]:
        """The notes on some words, failures or a symbol, best first. It never fails."""
        index = self._workspace.snapshot()
        query = replace(query_of(index, failures, suspects), text=text, kinds=tuple(kinds))
        if symbol:
            query = replace(query, suspects=(anchor_of(index, symbol), *query.suspects))
        return self.against_code(self.memory.recall(query, wait=wait))

    def last_case_of(self, test: str) -> Recalled | None:
        """The newest case in which a test failed, for a failure known only by the test's name."""
        cases = (
            note
            for note in self.memory.catalog.notes.values()
            if note.kind == "case" and note.status == "active" and note.in_force
            if any(function_id(each.test) == function_id(test) for each in note.symptoms)
        )
        newest = max(cases, key=lambda note: note.timestamp, default=None)
        return self.against_code([Recalled(newest)])[0] if newest and self._is_on() else None

    def search(self, text: str, log: str = "", limit: int | None = None) -> list[Recalled]:
        """`recall` for what a person typed or pasted. It waits for the embeddings."""
        if not self._settings().recalls:
            self._workspace.warn("Recall is turned off in the `memory` settings.")
        symptoms = self.symptoms_in(log)
        if "\n" in text.strip() and any(s.exception for s in self.symptoms_in(text)):
            symptoms, text = symptoms + self.symptoms_in(text), ""
        query = Query(text, symptoms, limit=limit)
        return self.against_code(self.memory.recall(query, wait=True))

    def symptoms_in(self, log: str) -> tuple[Symptom, ...]:
        return symptoms_in(log, self._workspace.root)

    def all(self) -> list[Recalled]:
        """Newest first, with dead ends and those marked wrong."""
        self.memory.refresh()
        notes = sorted(self.memory.catalog.notes.values(), key=lambda note: -note.timestamp)
        return self.against_code(map(Recalled, notes))

    @reported()
    def get(self, id: str) -> Recalled:
        self.memory.refresh()
        return self.against_code([Recalled(self.memory.get(id))])[0]

    @reported()
    def add(self, note: Note, at: Iterable[Symbol | str] = ()) -> Note:
        """Store a person's note, anchored at symbols or at places typed as `FILE::SYMBOL`."""
        index = self._workspace.snapshot()
        anchors = [
            anchor_at(index, place, Path.cwd())
            if isinstance(place, str)
            else anchor_of(index, place)
            for place in at
        ]
        return self.memory.add(
            replace(note, anchors=(*note.anchors, *anchors), source=note.source or "user")
        )

    @reported()
    def verify(self, id: str, correct: bool) -> Note:
        index = self._workspace.snapshot()
        self.memory.refresh()
        used = rests_on(self.memory.get(id)) if correct else []
        note = self.memory.verify(id, correct, lambda note: confirmed(renewed(index, note)))
        self.memory.hit(used)
        return note

    @reported()
    def link(self, id: str, relation: Relation, target: str) -> Note:
        return self.memory.link(id, relation, target)

    @reported()
    def delete(self, id: str) -> Note:
        return self.memory.delete(id)

    def against_code(self, found: Iterable[Recalled]) -> list[Recalled]:
        index = self._workspace.snapshot()
        return [replace(each, stale=is_stale(index, each.note)) for each in found]

    def _is_on(self) -> bool:
        if self._shown is None:
            self.refresh()
        return bool(self._shown)

    def _settings(self) -> MemorySettings:
        return completed(self._workspace.settings().memory, self._workspace.root)
