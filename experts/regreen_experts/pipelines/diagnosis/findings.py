"""What a diagnosis starts from, and what it ends with."""

from typing import Literal

from msgspec import Struct

from regreen_experts.evidence.cause import Cause
from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.symbols import Symbol
from regreen_memory import Recalled, Symptom

_BASES = {
    "model": "by a model, unverified",
    "cause": "from the failure and what changed",
    "memory": "from a past case",
    "suspects": "from the suspects alone",
    "nothing": "no lead",
}


class Complaint(Struct, frozen=True):
    """What the user brings, apart from tests."""

    words: str = ""
    log: str = ""
    context: dict[str, str] = {}


class Values(Struct, frozen=True):
    """A suspect's calls, each as one line."""

    failing: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()


class Facts(Struct, frozen=True):
    """What is known before any model is asked."""

    complaint: Complaint
    failures: tuple[Failure, ...]
    """One group that seems to share a cause. Empty if no test was run, or none fails."""
    symptoms: tuple[Symptom, ...]
    """Of the failures, the log and the words."""
    suspects: tuple[Suspect, ...]
    values: dict[Symbol, Values]
    notes: tuple[Recalled, ...]
    ruled_out: tuple[str, ...] = ()
    """Causes of this very failure that a person marked wrong."""
    cause: Cause | None = None
    """Of the failures. None if there are none."""

    @property
    def explanation(self) -> str:
        """Empty if the cause is unknown."""
        return self.cause.explanation if self.cause and self.cause.name != "unknown" else ""


class Citation(Struct, frozen=True):
    """A line that exists."""

    file: str
    """Empty for the log."""
    line: int
    text: str
    """Read from the file, never from a model."""
    remark: str

    @property
    def place(self) -> str:
        return f"{self.file or 'log'}:{self.line}"


class Conclusion(Struct, frozen=True):
    basis: Literal["model", "cause", "memory", "suspects", "nothing"]
    root_cause: str
    suggestion: str
    confidence: float
    evidence: tuple[Citation, ...] = ()
    doubt: str = ""
    notes: tuple[str, ...] = ()
    """The ids of the notes that it rests on."""

    @property
    def standing(self) -> str:
        return f"{_BASES[self.basis]}, confidence {self.confidence:.0%}"
