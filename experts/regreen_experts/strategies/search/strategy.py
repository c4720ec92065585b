"""The search from its first mutation to a verdict."""

import math
import time
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Attempt, Candidate, StrategyName, Verdict
from regreen_experts.languages.shared.mutation import LazyMutations, Mutation
from regreen_experts.runners.session import Trial
from regreen_experts.strategies.search.joins import Joins
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import seams
from regreen_experts.strategies.search.near import seams_near
from regreen_experts.strategies.search.same_line import try_same_line
from regreen_experts.strategies.search.screener import Screener
from regreen_experts.strategies.strategy import Verify
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.verifier.rivals import Survivor, weigh

_MARGIN_IN_DOUBT = 200
_FIRST_BATCH, _LARGEST_BATCH = 100, 1600
_SLOW_AT_FIRST = 8
_JOINED = 800
_JOIN_MARGIN = 50
_ISOLATED, _ISOLATED_SECONDS = 100, 8.0
_PATIENCE = 3000
"""How many single edits are tried before the slower ways."""
_OFFERS = 3
_SLIPS, _IN_NEW_LINE = ("comparisons", "off_by_one", "operators"), 20
_MENDING_SECONDS = 4.0
_FITTED = "It is a model's wrong answer, adjusted until the tests passed, so it may fit only them."


class SearchStrategy:
    rung: StrategyName = "search"

    def generate(self, job: Job, context: Context, verify: Verify) -> None:
        _Search(job, context, verify, seams(context)).run()


def search_near(job: Job, context: Context, miss: Patch, verify: Verify) -> None:
    """Search for one more edit that makes a patch that nearly works pass."""

    def verify_as_guess(candidate: Candidate) -> Attempt:
        return verify(replace(candidate, doubt=candidate.doubt or _FITTED))

    _Search(job, context, verify_as_guess, seams_near(context, miss)).run()


class _Search:
    def __init__(
        self, job: Job, context: Context, verify: Verify, ideas: Iterable[LazyMutations]
    ) -> None:
        self.job = job
        self.context = context
        self.verify = verify
        self.space = MutationQueue(ideas, partial(job.report, "search"))
        self.sieve = Screener(context)
        self.joins = Joins(self.sieve)
        self.likeliest: dict[Trial, Mutation] = {}
        self.verdicts: dict[Patch, Verdict] = {}
        self.isolated = False
        self.has_undone = False

    def run(self) -> None:
        began = time.monotonic()
        if self._until_verdict() != "doubtful":
            return
        seconds = math.inf
        if self.has_undone:
            # What passes by going against the user's change must not hide a slip within it.
            self.sieve.keep_the_change(self.job)
            seconds = max(_MENDING_SECONDS, time.monotonic() - began)
        self.sieve.widen(_MARGIN_IN_DOUBT)
        with self.job.part(seconds) as self.job:
            self._until_verdict()

    def _until_verdict(self) -> Verdict | None:
        while True:
            with self.job.part(self.job.remaining * 0.85) as hunt:
                self._hunt(hunt)
            try_same_line(self.job, self.space, self.sieve)
            if (verdict := self._offer()) in ("fixed", "doubtful", None):
                return verdict

    def _hunt(self, job: Job) -> None:
        """Screen until what is left is unlikely beside the best survivor."""
        sieve = self.sieve
        sieve.guard(job)
        began = job.remaining
        while job.remaining > 0.05 and (batch := list(self._batch())):
            job.check()
            self.likeliest |= {
                m.edits: m for m in batch[: _JOINED - len(self.likeliest)] if not m.slow
            }
            self.space.put_back(sieve.sift(job, batch))
            passing = f", {len(sieve.survivors)} pass" if sieve.survivors else ""
            job.report("search", f"Tried {sieve.tried:,} edits{passing}")
            if sieve.tried >= _PATIENCE or job.remaining < began / 3:
                self._fall_back(job)
            elif sieve.tried >= _JOINED:
                self._join(job, least=batch[-1].likelihood * _JOIN_MARGIN)
        self._fall_back(job)

    def _batch(self) -> Iterator[Mutation]:
        room = min(_FIRST_BATCH + self.sieve.tried // 2, _LARGEST_BATCH)
        for mutation in self.space.above(self.sieve.floor):
            yield mutation
            room -= _FIRST_BATCH // _SLOW_AT_FIRST if mutation.slow else 1
            if room <= 0:
                return

    def _join(self, job: Job, least: float = 0.0) -> None:
        with job.part(job.remaining / 3) as part:
            self.joins.run(part, list(self.likeliest.values()), least)

    def _fall_back(self, job: Job) -> None:
        self._join(job)
        # State that leaks between trials in one process can hide a fix.
        if not self.sieve.survivors and not self.isolated:
            self.isolated = True
            with job.part(min(job.remaining / 2, _ISOLATED_SECONDS)) as part:
                self.sieve.sift(part, list(self.likeliest.values())[:_ISOLATED], isolate=True)
            self.sieve.guard(job, isolate=True)

    def _drop_rejected(self) -> bool:
        """What was rejected is no rival, and must not keep less likely edits from being tried."""
        by_patch = {self.sieve.patch(mutation): mutation for mutation in self.sieve.survivors}
        ruled_out = self.context.ruled_out(self.job, list(by_patch))
        if ruled_out:
            self.sieve.survivors = [m for patch, m in by_patch.items() if patch not in ruled_out]
        return bool(ruled_out)

    def _likelihood(self, patch: Patch, mutation: Mutation) -> float:
        """A slip is far likelier in a line that was just written, and that broke the tests."""
        is_slip = mutation.family in _SLIPS and self.context.mends(self.job, patch)
        return mutation.likelihood * (_IN_NEW_LINE if is_slip else 1)

    def _place(self, patch: Patch) -> float:
        edited = set(changed_symbols(self.context.index, patch))
        return max((s.score for s in self.context.suspects if s.symbol in edited), default=0.0)

    def _offer(self) -> Verdict | None:
        """The verdict on the best survivors; None if there is nothing new to offer."""
        context, sieve = self.context, self.sieve
        if self._drop_rejected():
            return "known"
        by_patch = {sieve.patch(mutation): mutation for mutation in sieve.survivors}
        if by_patch.keys() <= self.verdicts.keys():
            return None
        survivors = [
            Survivor(m.edits, m.summary, self._likelihood(patch, m), self._place(patch))
            for patch, m in by_patch.items()
        ]
        ranked = weigh(
            self.job,
            context.session,
            context.index,
            context.failures,
            context.coverage,
            survivors,
            untried=max(self.space.best_left, sieve.best_waiting),
        )
        if not ranked:
            sieve.survivors = []
        for candidate in ranked[:_OFFERS]:
            if candidate.patch in self.verdicts:
                return None
            attempt = self.verify(candidate)
            self.verdicts[candidate.patch] = attempt.verdict
            self.has_undone |= attempt.reverts
            if attempt.verdict in ("fixed", "doubtful"):
                return attempt.verdict
            sieve.survivors.remove(by_patch[candidate.patch])
            if attempt.verdict == "broke":
                # The rest were screened without the tests that caught this one.
                for failure in attempt.failures[:3]:
                    sieve.beware(failure.test)
                sieve.doubt_survivors()
                break
        return "failed"
