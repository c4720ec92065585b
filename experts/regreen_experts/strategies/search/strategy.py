"""The search from its first mutation to a verdict."""

import time
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from regreen_experts.causes.unfinished_change import carried_on
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Verdict
from regreen_experts.languages.shared.mutation import LazyMutations, Mutation
from regreen_experts.runners.session import Trial
from regreen_experts.strategies.search.joins import Joins
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.strategies.search.near import mutations_near
from regreen_experts.strategies.search.patience import Patience
from regreen_experts.strategies.search.same_line import try_same_line
from regreen_experts.strategies.search.screener import Screener
from regreen_experts.strategies.search.so_far import SoFar
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.chance import FIXED, SHOWN
from regreen_experts.verifier.rivals import Ranked, Survivor, Weighed, weigh

_LEAST_BATCH = 100
_SLOW_AT_FIRST = 8
_JOINED = 800
_JOIN_MARGIN, _JOIN_SECONDS = 50, 4.0
_ISOLATED, _ISOLATED_SECONDS = 30, 1.5
_OFFERS = 3
_SLIPS, _IN_NEW_LINE = ("comparisons", "off_by_one", "operators"), 100
_MENDING_SECONDS = _DOUBT_SECONDS = 4.0
_FITTED = "It is a model's wrong answer, adjusted until the tests passed, so it may fit only them."


def search(job: Job, context: Context, log: AttemptLog) -> None:
    if not log.has_guess_at_finishing:
        _Search(job, context, log, mutations_for(context)).run()


def search_near(job: Job, context: Context, log: AttemptLog, miss: Patch) -> None:
    """Search for one more edit that makes a patch that nearly works pass."""
    _Search(job, context, log, mutations_near(context, miss), doubt=_FITTED).run()


class _Search:
    def __init__(
        self,
        job: Job,
        context: Context,
        log: AttemptLog,
        ideas: Iterable[LazyMutations],
        doubt: str = "",
    ) -> None:
        self.job = job
        self.context = context
        self.log = log
        self.doubt = doubt
        """It holds for every candidate."""
        self.queue = MutationQueue(ideas, partial(job.report, "search"))
        self.so_far = SoFar(job, self._to_show)
        self.screener = Screener(context, log, self._goes_on)
        self.patience = Patience(job.remaining)
        self.joins = Joins(self.screener)
        self.likeliest: dict[Trial, Mutation] = {}
        self.weighed: tuple[tuple[Mutation, ...], Weighed] = ((), Weighed())
        self.verdicts: dict[Patch, Verdict] = {}
        self.has_fallen_back = False
        self.has_undone = False

    def run(self) -> None:
        began = time.monotonic()
        if self._until_verdict() == "doubtful" and self.has_undone and not self.log.is_settled:
            # What passes by going against the user's change must not hide a slip within it.
            self.screener.keep_the_change(self.job)
            self.screener.widen()
            with self.job.part(max(_MENDING_SECONDS, time.monotonic() - began)) as self.job:
                self._until_verdict()
        self.so_far.withdraw()

    def _goes_on(self) -> bool:
        if self.screener.survivors:
            self.so_far.update()
        return self.so_far.taken is None

    def _to_show(self) -> list[Ranked]:
        self._drop_rejected()
        return self._ranked()

    def _until_verdict(self) -> Verdict | None:
        while True:
            with self.job.part(self.job.remaining * 0.85) as hunt:
                self._hunt(hunt)
            try_same_line(self.job, self.queue, self.screener)
            if self._drop_rejected():
                continue
            if not self.screener.is_wide and self._is_in_doubt():
                self.screener.widen(max(_DOUBT_SECONDS, self.patience.spent / 2))
                continue
            if (verdict := self._offer()) in ("doubtful", None) or self.log.is_settled:
                return verdict

    def _is_in_doubt(self) -> bool:
        """Whether a less likely edit may still beat the survivors. A revert is offered at once."""
        best = next(iter(self._ranked()), None)
        if best is None or best.chance >= FIXED or self.so_far.taken:
            return False
        return not self.log.undoes(self.job, best.candidate.patch)

    def _hunt(self, job: Job) -> None:
        """Screen until what is left is too unlikely, by itself or beside the best survivor."""
        screener = self.screener
        screener.guard(job)
        began = job.remaining
        while job.remaining > 0.05 and (batch := list(self._batch())):
            job.check()
            self.likeliest |= {
                m.edits: m for m in batch[: _JOINED - len(self.likeliest)] if not m.slow
            }
            self.queue.put_back(screener.screen(job, batch))
            passing = f", {len(screener.survivors)} pass" if screener.survivors else ""
            job.report("search", f"Tried {screener.tried:,} edits{passing}")
            if job.remaining < began / 3:
                self._fall_back(job)
            elif screener.tried >= _JOINED:
                self._join(job, least=batch[-1].likelihood * _JOIN_MARGIN)
        self._fall_back(job)
        if screener.best_waiting > screener.floor:
            self.log.left = "unproved"
        else:
            self.log.left = "untried" if self.queue.best_left > self._floor else None

    @property
    def _floor(self) -> float:
        return max(self.screener.floor, self.patience.floor(self.screener.tried))

    def _batch(self) -> Iterator[Mutation]:
        """About a second's worth."""
        room = max(_LEAST_BATCH, int(self.patience.rate(self.screener.tried)))
        for mutation in self.queue.above(self._floor):
            if not self.patience.may_be_offered(mutation):
                continue
            yield mutation
            room -= _LEAST_BATCH // _SLOW_AT_FIRST if mutation.slow else 1
            if room <= 0:
                return

    def _join(self, job: Job, least: float = 0.0) -> None:
        seconds = max(_JOIN_SECONDS, self.patience.spent / 2)
        with job.part(min(job.remaining / 3, seconds)) as part:
            self.joins.run(part, list(self.likeliest.values()), least)

    def _fall_back(self, job: Job) -> None:
        screener = self.screener
        if screener.survivors or self.has_fallen_back:
            return
        self.has_fallen_back = True
        self._join(job)
        # State that leaks between trials in one process can hide a fix.
        if not screener.survivors:
            with job.part(min(job.remaining / 2, _ISOLATED_SECONDS)) as part:
                screener.screen(part, list(self.likeliest.values())[:_ISOLATED], isolate=True)
            screener.guard(job, isolate=True)

    def _drop_rejected(self) -> bool:
        """What was rejected is no rival, and must not keep less likely edits from being tried."""
        by_patch = {self.screener.patch(mutation): mutation for mutation in self.screener.survivors}
        ruled_out = self.log.ruled_out(self.job, list(by_patch))
        if ruled_out:
            self.screener.survivors = [m for patch, m in by_patch.items() if patch not in ruled_out]
        return bool(ruled_out)

    def _likelihood(self, patch: Patch, mutation: Mutation) -> float:
        """A slip is far likelier in a line that was just written, and that broke the tests."""
        is_slip = mutation.family in _SLIPS and self.log.mends(self.job, patch)
        return mutation.likelihood * (_IN_NEW_LINE if is_slip else 1)

    def _fits_the_cause(self, patch: Patch) -> bool:
        """Where a name is gone, almost any other that is in scope may get past the tests."""
        if not self.context.cause_is("unfinished_change"):
            return True
        return bool(carried_on(self.context, patch)) or self.log.mends(self.job, patch)

    def _ranked(self) -> list[Ranked]:
        """The survivors that may be offered, the best first."""
        screener = self.screener
        if self.weighed[0] != (key := tuple(screener.survivors)):
            survivors = [
                Survivor(m.edits, m.summary, self._likelihood(patch, m))
                for m in screener.survivors
                if self._fits_the_cause(patch := screener.patch(m))
            ]
            self.weighed = key, weigh(self.job, self.context, survivors)
        return self.weighed[1].ranked(max(self.queue.best_left, screener.best_waiting))

    def _offer(self) -> Verdict | None:
        """The verdict on the best survivors; None if there is nothing new to offer."""
        screener, taken = self.screener, self.so_far.taken
        by_patch = {screener.patch(mutation): mutation for mutation in screener.survivors}
        if by_patch.keys() <= self.verdicts.keys():
            return None
        if not (ranked := self._ranked()):
            screener.survivors = []
            return "failed"
        offers = [each.candidate for each in ranked if each.chance >= SHOWN]
        offers = [each.candidate for each in ranked if each.candidate.patch == taken] or offers
        if not offers:
            self.log.passed_over = True
            return None
        for candidate in offers[:_OFFERS]:
            if candidate.patch in self.verdicts:
                return None
            attempt = self.log.verify(replace(candidate, doubt=candidate.doubt or self.doubt))
            self.verdicts[candidate.patch] = attempt.verdict
            self.has_undone |= attempt.reverts
            if taken and attempt.verdict == "doubtful":
                self.log.prefer(attempt)
            if self.log.is_settled or attempt.verdict == "doubtful":
                return attempt.verdict
            self.so_far.withdraw()
            screener.survivors.remove(by_patch[candidate.patch])
            if attempt.verdict == "broke":
                # The rest were screened without the tests that caught this one.
                for failure in attempt.failures[:3]:
                    screener.beware(failure.test)
                screener.doubt_survivors()
                break
        return "failed"
