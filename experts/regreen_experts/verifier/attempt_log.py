"""The strategies' way to the verifier, and the record of all that they proposed."""

import threading
from collections.abc import Iterable, Sequence

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.evidence.attempt import Attempt, Candidate, Left, Opinion
from regreen_experts.verifier.rejected_fixes import like_rejected, why_rejected
from regreen_experts.verifier.verifier import Verifier


class AttemptLog:
    """For one group of failures. Strategies that run at the same time share it."""

    def __init__(self, job: Job, verifier: Verifier) -> None:
        """Verification runs under `job`, whatever smaller share of it a strategy has."""
        self.attempts: list[Attempt] = []
        """Every candidate that got a verdict, in order."""
        self.opinion: Opinion | None = None
        self.awaits_model = False
        """Whether a strong model is at work, whose fix would be a better bet than one by trial."""
        self.passed_over = False
        """Whether the search had survivors, each too unlikely to be offered."""
        self.screened = 0
        """How many edits the search has run the failing tests on."""
        self.left: Left | None = None
        self._preferred: Attempt | None = None
        self._screened_green: list[Edit] = []
        self._last_word: Attempt | None = None
        self._job = job
        self._verifier = verifier
        # Two runs of a suite at once may fight over a port or a file, and blame the patches.
        self._turn = threading.Lock()

    @property
    def is_settled(self) -> bool:
        """Whether there is no point in another guess. A strategy then returns."""
        return self._last_word is not None

    @property
    def is_decided(self) -> bool:
        """Whether not even a model that can look around could do better."""
        if (last := self._last_word) is None or last.verdict == "doubtful":
            return False
        is_by_trial = last.verdict == "fixed" and last.candidate.strategy == "search"
        return not (is_by_trial and self.awaits_model)

    @property
    def has_fix(self) -> bool:
        return any(attempt.verdict == "fixed" for attempt in self.attempts)

    @property
    def has_guess(self) -> bool:
        return any(attempt.verdict == "doubtful" for attempt in self.attempts)

    @property
    def has_guess_at_finishing(self) -> bool:
        """For an unfinished change, neither the old code nor an edit by trial is a better one."""
        return self.has_guess and self._verifier.context.cause_is("unfinished_change")

    def verify(self, candidate: Candidate) -> Attempt:
        """A fix settles the log, and so does a test that proves to be flaky.

        A candidate that comes after that is not tested, and gets the attempt that settled it.
        Only a model's is, until the log is decided.
        """
        with self._turn:
            if self._last_word and (self.is_decided or candidate.strategy != "model"):
                return self._last_word
            self.attempts.append(attempt := self._verifier.verify(self._job, candidate))
            if attempt.verdict in ("fixed", "flaky"):
                self.settle(attempt)
            return attempt

    def settle(self, attempt: Attempt) -> None:
        """Say that no other candidate can do better than this attempt."""
        if not self.is_decided:
            self._last_word = attempt

    def prefer(self, attempt: Attempt) -> None:
        """Settle on a doubtful attempt that the user has taken, or that a model stands by."""
        self._preferred = attempt
        self.settle(attempt)

    def screened_green(self, edits: Iterable[Edit]) -> None:
        """Note edits with which the failing tests passed a quick trial, be they right or not."""
        self._screened_green += edits

    def undoes(self, job: Job, patch: Patch) -> bool:
        """Whether a patch that passes goes against a change that is newer than the assertion."""
        with self._turn:
            return bool(self._verifier.undone(job, patch))

    def mends(self, job: Job, patch: Patch) -> bool:
        """Whether it only corrects a slip within the change that made the tests fail."""
        with self._turn:
            return self._verifier.mends(job, patch)

    def ruled_out(self, job: Job, patches: Sequence[Patch]) -> set[Patch]:
        """Those that were rejected before, or that behave like one that a person rejected."""
        context = self._verifier.context
        known = {patch: reason for patch in patches if (reason := why_rejected(context, patch))}
        for patch, reason in known.items():
            candidate = Candidate(patch, "search", "A rejected edit")
            self.attempts.append(Attempt(candidate, "known", reason))
        return {*known, *like_rejected(job, context, [p for p in patches if p not in known])}

    def vetoes(self) -> tuple[str, ...]:
        """The reasons that people gave for rejecting what was proposed here once more."""
        known = " ".join(each.reason for each in self.attempts if each.verdict == "known")
        reasons = self._verifier.context.recalled.vetoes.values()
        return tuple(dict.fromkeys(reason for reason in reasons if reason in known))

    def green_edits(self) -> list[Edit]:
        """Those with which the failing tests passed, whatever else they did."""
        green = (each for each in self.attempts if each.verdict in ("fixed", "doubtful", "broke"))
        return [*(e for each in green for e in each.candidate.patch.edits()), *self._screened_green]

    def best(self) -> Attempt | None:
        """A fix; else a guess. The user must hear of a revert, and a model guesses better."""
        if any(attempt.verdict == "flaky" for attempt in self.attempts):
            return None
        return min(
            (attempt for attempt in self.attempts if attempt.verdict in ("fixed", "doubtful")),
            key=lambda each: (
                each.verdict != "fixed",
                each.verdict == "fixed" and each.candidate.strategy != "model",
                each is not self._preferred,
                not each.reverts,
                each.candidate.strategy == "search" and not each.reverts,
            ),
            default=None,
        )
