"""A candidate, and what the verifier made of it."""

from typing import Literal

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Failure, Run

StrategyName = Literal["memory", "search", "model"]
Verdict = Literal["fixed", "doubtful", "refused", "failed", "broke", "known", "flaky", "unverified"]
"""`failed`: a target test still fails, or the code does not parse. `broke`: the targets pass and
another test no longer does. `known`: it was rejected before on this code, so it was not run.
`flaky`: a target's outcome does not follow from the patch. `unverified`: a task's result that
passed its checks, and that no test could prove."""
Left = Literal["untried", "unproved"]
"""What the search had no time for: edits that were worth a try, or one that passed its first."""
ACCEPTED = ("fixed", "doubtful", "unverified")


class Candidate(Struct, frozen=True):
    patch: Patch
    strategy: StrategyName
    summary: str
    """What it does, in one line for the user."""
    doubt: str = ""
    """The strategy's own reason to doubt it, even if every test passes."""
    notes: tuple[str, ...] = ()
    """The ids of the notes that it rests on."""
    accepted: bool = False
    """Whether it replays a fix that this user accepted for this same code."""


class Attempt(Struct, frozen=True):
    candidate: Candidate
    verdict: Verdict
    reason: str = ""
    """Why it is not `fixed`, as a sentence."""
    evidence: str = ""
    """What the tests proved, as a sentence."""
    failures: tuple[Failure, ...] = ()
    """The tests that fail with it."""
    run: Run | None = None
    """The regression run, if it got that far."""
    reverts: bool = False
    """Whether it undoes a change that is newer than the failing assertion."""


class Objection(Struct, frozen=True):
    """What a patch's text shows against it."""

    reason: str
    refuses: bool = False
    """Whether it can't be right. Otherwise a person should look at it."""
    picks_word: bool = False
    """Whether it only asks for a string of the test's, as code for a new option or field does."""


class Opinion(Struct, frozen=True):
    """A model's answer that the source is not at fault. Nothing has proved it."""

    fault: Literal["tests", "environment"]
    model: str
    reason: str

    @property
    def sentence(self) -> str:
        what = "the test is out of date" if self.fault == "tests" else "the environment is at fault"
        return f"{self.model} thinks that {what}: {self.reason.rstrip('.') or 'it gave no reason'}."
