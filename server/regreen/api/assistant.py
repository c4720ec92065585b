"""What a coding assistant reads and writes. It is no person, so no note of its lands in git."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal

from msgspec.structs import replace

from regreen.api.codebase import Codebase
from regreen.api.notes import reported
from regreen.api.workspace import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Patch
from regreen_experts.core.sendable_diff import sendable_diff
from regreen_experts.notes.anchors import anchor_at, is_stale
from regreen_memory import Note, Recalled, body_of
from regreen_memory.exchange.debugmind import note_from
from regreen_memory.memory import prepared
from regreen_memory.notes.fields import keyed
from regreen_memory.recall.duplicates import duplicate_of, merged
from regreen_memory.store.folders import locked
from regreen_memory.store.ledger import Event, now

SOURCE = "assistant"
_RIGHT, _WRONG = "mcp verify correct", "mcp verify wrong"
_MARKS = (_RIGHT, _WRONG, "verify correct", "verify wrong")


def last_marks(events: Iterable[Event]) -> dict[str, str]:
    """The last thing that a person or an assistant said of each note, by its id."""
    return {event.id: event.action for event in events if event.action in _MARKS}


def disputed(events: Iterable[Event]) -> set[str]:
    """The ids of the notes that an assistant called wrong, with no word from anyone since."""
    return {id for id, mark in last_marks(events).items() if mark == _WRONG}


class Assistant:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._memory = workspace.notes.memory

    def notes_at(self, place: str) -> Iterator[Recalled]:
        """Those on the place and on what is in it, then those on what is around it."""
        notes, index = self._workspace.notes, self._workspace.snapshot()
        anchor = anchor_at(index, place, self._workspace.root)
        notes.refresh()
        for symbol in index.outline(anchor.file).symbols:
            names = sorted([f"{symbol.name}.", f"{anchor.symbol}."], key=len)
            if not anchor.symbol or names[1].startswith(names[0]):
                yield from (n for n in notes.at(index, symbol) if n.note.status != "dead_end")
        path = PurePosixPath(anchor.file)
        for file, anchored in notes.memory.catalog.by_file.items():
            inside = not anchor.symbol and PurePosixPath(file).is_relative_to(path)
            for own, note in anchored if inside or path.is_relative_to(file) else ():
                is_advice = note.status != "dead_end" and note.layer != "pattern"
                if is_advice and (inside or not own.symbol):
                    yield Recalled(note, stale=is_stale(index, note))

    def general_constraints(self) -> list[Recalled]:
        return [Recalled(note) for note in self._memory.catalog.general_constraints]

    def diff_of(self, patch: Patch, codebase: Codebase) -> str:
        """One that `git apply` takes, and that shows no secret."""
        return sendable_diff(patch, codebase.index.sources, self._workspace.secrets.gate())

    @reported()
    def save(
        self, case: Mapping[str, object], at: Sequence[str], similar: Sequence[str]
    ) -> tuple[Note, Literal["added", "updated", "known"]]:
        """Keep a case, given in DebugMind's fields, in the user's own folder."""
        workspace, memory = self._workspace, self._memory
        self._require_capture()
        memory.refresh()
        index, settings = workspace.snapshot(), memory.settings()
        variants = [memory.get(id).id for id in similar]
        note = replace(
            note_from(keyed(dict(case)), workspace.notes.symptoms_in),
            source=SOURCE,
            created=now(),
            shared=False,
            anchors=tuple(anchor_at(index, place, workspace.root) for place in at),
            links={"variant": tuple(dict.fromkeys(variants))} if variants else {},
        )
        note = replace(prepared(note, memory.gate()), shared=False)
        known = memory.catalog.notes.values()
        old = duplicate_of(note, known, settings.duplicate_score, memory.similarity(settings))
        with locked(memory.folders):
            old = memory.store.scan().notes.get(old.id) if old else None
            if old is None:
                return memory.write("mcp add", [note])[0], "added"
            new = merged(old, note)
            if new is old or old.is_a_persons:
                return old, "known"
            return memory.write("mcp update", [new])[0], "updated"

    @reported()
    def verify(self, id: str, correct: bool, remark: str) -> tuple[Note, bool]:
        """The note, and whether it took the mark. If it is a person's, only the audit log does."""
        memory, action = self._memory, _RIGHT if correct else _WRONG
        self._require_capture()
        remark = memory.gate().stored(remark.strip())
        with locked(memory.folders):
            memory.store.scan()
            note = memory.get(id)
            marked_by_us = last_marks(memory.ledger.events()).get(note.id) in (_RIGHT, _WRONG)
            if note.verified is False and (note.is_a_persons or not marked_by_us):
                raise RegreenError(
                    f"A person has marked {note.id} wrong. Only a person can change that, with"
                    f" `regreen memory verify {note.id} --correct`."
                )
            if note.is_a_persons:
                title = f"{note.title} ({' '.join(remark.split())})" if remark else note.title
                memory.ledger.record(action, [replace(note, title=title)])
                return note, False
            said = body_of("", {"Verification": "" if remark in note.body else remark})
            new = replace(note, verified=correct, body=f"{note.body}\n\n{said}".strip())
            return memory.write(action, [new])[0], True

    def _require_capture(self) -> None:
        if not self._memory.settings().captures:
            raise RegreenError(
                "Nothing was stored: `memory.enabled` or `memory.capture` is off in the settings."
            )
