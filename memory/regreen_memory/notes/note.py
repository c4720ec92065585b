"""A note, the parts that its Markdown holds, and how it is asked for and recalled."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct

from regreen_memory.masking import MASK
from regreen_memory.notes.blocks import blocks, fenced
from regreen_memory.notes.hunks import Hunk, diff_of, hunks_in
from regreen_memory.notes.symptom import Symptom

Kind = Literal["case", "rejected_solution", "pitfall", "constraint"]
Layer = Literal["project", "expert", "pattern"]
Severity = Literal["low", "medium", "high", "critical"]
Status = Literal["active", "unresolved", "dead_end"]
"""`unresolved`: a case with no fix yet. `dead_end`: a model's failed guess, left out of recall."""
Relation = Literal["caused_by", "variant", "fixed_by", "superseded_by"]

FAILURE, CAUSE, FIX, TRIED, REASON = "Failure", "Root cause", "Fix", "Tried", "Why it was rejected"
"""The headings that Regreen writes and looks for."""


class Anchor(Struct, frozen=True, omit_defaults=True):
    file: str
    symbol: str = ""
    """Qualified, as in `Class.method`. Empty for the whole file."""
    fingerprint: str = ""
    """Of the code as it was: `DIGEST` or `DIGEST-MORE`. Equal digests mean the same code."""

    @property
    def digest(self) -> str:
        return self.fingerprint.partition("-")[0]

    def __str__(self) -> str:
        return f"{self.file}::{self.symbol}" if self.symbol else self.file


class Note(Struct, frozen=True, kw_only=True):
    id: str = ""
    """Given when the note is added."""
    kind: Kind
    title: str
    body: str = ""
    """The Markdown below the title; see `body_of`."""
    layer: Layer = "project"
    expert: str = ""
    status: Status = "active"
    severity: Severity = "medium"
    confidence: float = 1.0
    tags: tuple[str, ...] = ()
    environment: dict[str, str] = {}
    source: str = ""
    """Where it came from, such as `user`, `repair (search)` or `AGENTS.md`."""
    created: datetime | None = None
    updated: datetime | None = None
    verified: bool | None = None
    """What a person said of it. A note marked wrong is kept, and never recalled."""
    confirmed: datetime | None = None
    links: dict[Relation, tuple[str, ...]] = {}
    anchors: tuple[Anchor, ...] = ()
    """A symbol may stand twice, as before and after a fix: either version keeps the note fresh."""
    shared: bool = True
    """In the repository, not the user's folder. The file's place says this, never its text."""
    path: str = ""
    """The absolute path of its file, once it is stored."""

    @property
    def in_force(self) -> bool:
        return self.verified is not False and not self.links.get("superseded_by")

    @property
    def is_a_persons(self) -> bool:
        """Whether a person wrote, shared or confirmed it."""
        return self.shared or self.source == "user" or self.confirmed is not None

    @property
    def timestamp(self) -> float:
        """For sorting by age. A note with no date is the oldest."""
        return self.created.timestamp() if self.created else 0

    def section(self, heading: str) -> str:
        """The prose under a heading, in any letter case; `""` names what precedes the first."""
        return "\n\n".join(
            block.text
            for block in blocks(self.body)
            if block.language is None and block.heading.lower() == heading.lower()
        )

    @property
    def prose(self) -> str:
        """All of the body but its headings and fenced blocks."""
        return "\n\n".join(block.text for block in blocks(self.body) if block.language is None)

    @property
    def diff(self) -> str:
        """The first `diff` block. Later ones are illustrations."""
        return next((b.text for b in blocks(self.body) if b.language in ("diff", "patch")), "")

    @property
    def hunks(self) -> tuple[Hunk, ...]:
        """The diff as data. Empty if it adds a masked secret, which no code can give back."""
        diff = self.diff
        first = self.anchors[0] if self.anchors else Anchor("")
        alone = len({str(anchor) for anchor in self.anchors}) == 1
        hunks = hunks_in(diff, first.file, first.symbol if alone else "")
        is_lossy = any(_masks(hunk.after) > _masks(hunk.before) for hunk in hunks)
        return () if is_lossy or not all(is_inside(h.file) for h in hunks) else tuple(hunks)

    @property
    def symptoms(self) -> tuple[Symptom, ...]:
        return tuple(
            Symptom.read(block.text)
            for block in blocks(self.body)
            if block.language not in (None, "diff") and block.heading.lower() == FAILURE.lower()
        )


def body_of(
    text: str = "",
    sections: Mapping[str, str] | None = None,
    *,
    hunks: Iterable[Hunk] = (),
    diff_under: str = FIX,
    symptoms: Iterable[Symptom] = (),
) -> str:
    """A note's body: `text`, each section that has any prose or the diff, then the failures."""
    parts = {heading: [prose.strip()] for heading, prose in (sections or {}).items()}
    if diff := diff_of(hunks):
        parts.setdefault(diff_under, []).append(fenced(diff, "diff"))
    parts.setdefault(FAILURE, []).extend(fenced(symptom.text(), "text") for symptom in symptoms)
    pieces = [text.strip()]
    for heading, own in parts.items():
        pieces += [f"## {heading}", *own] if any(own) else []
    return "\n\n".join(filter(None, pieces))


def _masks(lines: Iterable[str]) -> int:
    return len(MASK.findall("\n".join(lines)))


def is_inside(file: str) -> bool:
    """Whether a path from a note, which a stranger may have written, names a project's file."""
    parts = file.replace("\\", "/").split("/")
    return bool(parts[0]) and ":" not in parts[0] and ".." not in parts and "\0" not in file


class Query(Struct, frozen=True):
    text: str = ""
    symptoms: tuple[Symptom, ...] = ()
    suspects: tuple[Anchor, ...] = ()
    """The symbols in question, best first."""
    kinds: tuple[Kind, ...] = ()
    """Empty for all."""
    expert: str = ""
    """Leaves out what other experts learned."""
    limit: int | None = None
    """In place of the settings' `max_notes`."""


class Recalled(Struct, frozen=True):
    note: Note
    score: float = 1.0
    stale: bool = False
    """Set by a caller that can read today's code."""
    text: str = ""
    """From `recall`: the note's advice, cut so that all of one answer fits `max_characters`."""
