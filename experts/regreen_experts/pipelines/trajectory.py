"""What one repair, task or diagnosis did, as it is kept. Its text is redacted and cut short."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.evidence.attempt import StrategyName, Verdict
from regreen_experts.evidence.cause import CauseName
from regreen_experts.evidence.results import Failure
from regreen_experts.pipelines.report import Side, Status
from regreen_experts.registry import Pipeline

Decision = Literal["", "accepted", "rejected"]


class Step(Struct, frozen=True):
    at: float
    """Seconds since the run began."""
    seconds: float
    """Until the next step began."""
    stage: str
    """`test`, `locate`, `memory`, `search`, `model`, `verify` and the like."""
    message: str


class Suspected(Struct, frozen=True):
    file: str
    symbol: str
    line: int
    score: float
    reasons: tuple[str, ...]


class Tried(Struct, frozen=True):
    """A candidate that reached the verifier."""

    rung: StrategyName
    summary: str
    verdict: Verdict
    reason: str
    diff: str
    offered: bool


class Alternative(Struct, frozen=True):
    """Another verified offer, beside the run's own patch."""

    side: Side
    summary: str
    diff: str
    decision: Decision = ""
    reason: str = ""


class Trajectory(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    id: str
    """Ids sort by time."""
    started: datetime
    seconds: float
    pipeline: Pipeline | Literal["diagnose"]
    status: Status | Literal["diagnosed", "error", "cancelled"]
    message: str
    """The outcome in words. For a diagnosis, the root cause and the suggestion."""
    cause: CauseName | None = None
    """Of the largest group of failures. None if no test failed."""
    explanation: str = ""
    next_steps: tuple[str, ...] = ()
    words: str = ""
    """The task or the symptom, as the user put it."""
    place: str = ""
    """Where a task was given: a folder of the project, or `FILE::SYMBOL`."""
    tests: tuple[str, ...] = ()
    """Those that the user named."""
    targets: tuple[str, ...] = ()
    """The code that a task was about: `FILE` or `FILE::SYMBOL`."""
    expert: str = ""
    failures: tuple[Failure, ...] = ()
    suspects: tuple[Suspected, ...] = ()
    steps: tuple[Step, ...] = ()
    attempts: tuple[Tried, ...] = ()
    notes: tuple[str, ...] = ()
    """The ids of the notes that were recalled."""
    rung: StrategyName | None = None
    summary: str = ""
    diff: str = ""
    """Of the patch that was offered."""
    alternatives: tuple[Alternative, ...] = ()
    model: str = ""
    """The last one that was asked. Empty if none was."""
    tokens_read: int = 0
    tokens_written: int = 0
    cost: float = 0.0
    decision: Decision = ""
    """What the user did with the patch."""
    reason: str = ""
    """Why they rejected it."""

    def decided(self, side: Side, decision: Decision, reason: str) -> "Trajectory":
        """With the user's word on one side. It says nothing of the other side's patch."""
        if all(each.side != side for each in self.alternatives):
            return replace(self, decision=decision, reason=reason)
        others = tuple(
            replace(each, decision=decision, reason=reason) if each.side == side else each
            for each in self.alternatives
        )
        return replace(self, alternatives=others)

    @property
    def tokens(self) -> int:
        return self.tokens_read + self.tokens_written

    @property
    def title(self) -> str:
        """What the run was about, in one line."""
        tests = [failure.test for failure in self.failures] or self.tests
        more = f" and {len(tests) - 1} more" if tests[1:] else ""
        about = " ".join(self.words.split())[:120] or (f"{tests[0]}{more}" if tests else "")
        return about or "All tests"

    @property
    def succeeded(self) -> bool | None:
        """None if there was nothing to achieve, or nothing that could tell. The user knows best."""
        if self.status == "updated":
            # No fix of the source can be learned from it.
            return None
        if self.decision:
            return self.decision == "accepted"
        if self.pipeline in ("diagnose", "chat", "office"):
            return None
        if self.status in ("fixed", "unverified"):
            return True
        if self.alternatives or self.cause in ("environment", "conflict", "test_bug"):
            return None
        return False if self.status in ("doubtful", "partial", "unfixed") else None
