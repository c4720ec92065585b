"""The one path from any source into memory: drop, redact, merge, validate, commit.

A source extracts notes. Memory redacts and merges them, and refuses a batch with one bad note.
"""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from regreen_experts.core.words import counted, listed
from regreen_experts.symbols import SymbolIndex
from regreen_memory import FIX, REASON, Memory, Note
from regreen_memory.recall.terms import terms
from regreen_memory.upkeep import batches
from regreen_memory.upkeep.merging import Step

_PLATITUDE = re.compile(
    r"(?i)^(?:always |make sure (?:to |that )?|ensure (?:that )?|remember to |be sure to )?"
    r"(?:(?:run|write|add|check|pass|fix|read) (?:all |the |your |unit |more |failing )*"
    r"(?:tests?|code|bugs?|errors?|docs|documentation)(?: first| again| carefully| thoroughly)?"
    r"|(?:all |the )*tests? (?:must |should )?(?:pass|fail)\w*"
    r"|be careful|follow best practices)\W*$"
)
_MOST_CHARACTERS = 12_000


class Learned(Struct, frozen=True):
    steps: tuple[Step, ...] = ()
    read: int = 0
    """How many commits, runs or excerpts of transcripts."""
    failed: int = 0
    """Those of them on which the model gave no usable answer."""

    def message(self, unit: str, *, dry_run: bool = False) -> str:
        if not self.read:
            return f"There is no new {unit} to read for this project."
        kinds = Counter(step.note.kind for step in self.steps if step.action == "add")
        added = listed([counted(n, kind.replace("_", " ")) for kind, n in kinds.most_common()], 4)
        said = f"{'would learn' if dry_run else 'learned'} {added or 'nothing new'}"
        changed = len(self.steps) - kinds.total()
        return (
            f"Read {counted(self.read - self.failed, unit)} and {said}."
            + (f" Updated or superseded: {counted(changed, 'older note')}." if changed else "")
            + (f" No usable answer on {counted(self.failed, unit)}." if self.failed else "")
        )


class NoteImporter:
    """One command's way into memory. In a dry run, its batches are only gathered."""

    def __init__(self, memory: Memory, index: SymbolIndex, *, dry_run: bool = False) -> None:
        self.memory = memory
        self.index = index
        self.dry_run = dry_run
        self._gathered: list[Note] = []
        self._steps: list[Step] = []

    def take(
        self, source: str, notes: Iterable[Note], cursors: batches.Cursors | None = None
    ) -> None:
        kept = [note for note in notes if _has_value(note) and self._is_placed(note)]
        if self.dry_run:
            self._gathered += kept
        elif kept or cursors:
            self._steps += batches.commit(self.memory, source, kept, cursors or {})

    def learned(self, read: int, failed: int = 0) -> Learned:
        steps = batches.preview(self.memory, self._gathered) if self.dry_run else self._steps
        return Learned(tuple(steps), read, failed)

    def _is_placed(self, note: Note) -> bool:
        """Whether it is about code that is there today."""
        return all(
            self.index.outline(anchor.file).named(anchor.symbol)
            if anchor.symbol
            else self.index.sources.exists(anchor.file)
            for anchor in note.anchors
        )


def _has_value(note: Note) -> bool:
    if _PLATITUDE.match(note.title) or len(note.body) > _MOST_CHARACTERS:
        return False
    if not note.diff and len(terms(note.title)) < 2:
        return False
    if note.kind == "rejected_solution":
        return bool(note.section(REASON))
    return note.kind != "case" or bool(note.diff or note.section(FIX))
