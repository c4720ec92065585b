"""The candidates of one episode that were given a verdict, and which of them is offered."""

from collections.abc import Sequence

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.verifier.verifier import Verifier


class Attempts:
    def __init__(self, verifier: Verifier) -> None:
        self.all: list[Attempt] = []
        self._verifier = verifier

    def verify(self, looking: Job, candidate: Candidate) -> Attempt:
        """A fix cancels whatever is still looking, and so does a test that proves to be flaky."""
        self.all.append(attempt := self._verifier.verify(looking, candidate))
        if attempt.verdict in ("fixed", "flaky"):
            looking.cancel()
        return attempt

    def ruled_out(self, job: Job, patches: Sequence[Patch]) -> set[Patch]:
        """Those that were rejected before, or that behave like one that was."""
        rejected, twins = self._verifier.rejected, self._verifier.twins
        known = {patch: reason for patch in patches if (reason := rejected(patch))}
        for patch, reason in known.items():
            self.all.append(Attempt(Candidate(patch, "search", "A rejected edit"), "known", reason))
        rest = [patch for patch in patches if patch not in known]
        return {*known, *(twins.among(job, rest) if twins else ())}

    def green_edits(self) -> list[Edit]:
        """Those with which the failing tests passed, whatever else they did."""
        green = (each for each in self.all if each.verdict in ("fixed", "doubtful", "broke"))
        return [edit for attempt in green for edit in attempt.candidate.patch.edits()]

    def best(self) -> Attempt | None:
        """A fix; else a guess. The user must hear of a revert, and a model guesses better."""
        if any(attempt.verdict == "flaky" for attempt in self.all):
            return None
        return min(
            (attempt for attempt in self.all if attempt.verdict in ("fixed", "doubtful")),
            key=lambda each: (
                each.verdict != "fixed",
                not each.reverts,
                each.candidate.rung == "search" and not each.reverts,
            ),
            default=None,
        )
