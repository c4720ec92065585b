"""What a coding assistant may do to the notes. It is no person, so none of it lands in git."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from regreen.api.notes import reported
from regreen_experts.core.errors import RegreenError
from regreen_experts.notes.anchors import anchor_at
from regreen_memory import Note, body_of
from regreen_memory.exchange.debugmind import note_from
from regreen_memory.memory import prepared
from regreen_memory.notes.fields import keyed
from regreen_memory.recall.duplicates import duplicate_of, merged
from regreen_memory.store.files import locked
from regreen_memory.store.ledger import Event, now

if TYPE_CHECKING:
    from regreen.api import Workspace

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
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._memory = workspace.notes.memory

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

        def similarity(one: str, other: str) -> float | None:
            return memory.recaller.similarity(one, other, settings)

        old = duplicate_of(
            note, memory.catalog.notes.values(), settings.duplicate_score, similarity
        )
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
