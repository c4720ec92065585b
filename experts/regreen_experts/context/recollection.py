"""What memory had to say about the failures. It is read once, before any candidate is tried."""

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_memory import Note


class Replays(Struct, frozen=True):
    """What the replay strategy works from."""

    exact: tuple[Candidate, ...] = ()
    """Past fixes whose lines stand in this code again."""
    cases: tuple[Note, ...] = ()
    """Those whose fixes may fit it under other names."""
    alike: frozenset[str] = frozenset()
    """The ids of the cases that failed as this does."""


class Recollection(Struct, frozen=True):
    replays: Replays = Replays()
    notes: tuple[str, ...] = ()
    """The ids of the notes behind the context's advice."""
    rejections: tuple[tuple[Patch, str], ...] = ()
    vetoes: dict[Patch, str] = {}
    """The rejections that came from a person, not from a test."""
