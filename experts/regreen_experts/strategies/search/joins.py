"""Joins edits that each fix some of the failing tests, or some of one test's assertions."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.languages.shared.mutation import Mutation, together
from regreen_experts.locator.again import located_after
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.strategies.search.screener import Screener

_MOST_ROUNDS = 5
_CONSIDERED = 8
_TWO_PLACES = 0.3
"""Two edits have more ways than one to pass by luck."""
_BATCH, _MOST_SECOND_EDITS = 100, 1000


class Joins:
    def __init__(self, screener: Screener) -> None:
        self._screener = screener
        self._reached: set[tuple[int, int]] = set()

    def run(self, job: Job, mutations: Sequence[Mutation], least: float) -> None:
        """Try second edits on top of the likeliest edit that gets further and breaks nothing.

        They come from the suspects of the failures that are left, or are `mutations` if there is
        none. A first edit less likely than `least` is left for later.
        """
        screener = self._screener
        while job.remaining and not screener.survivors and len(self._reached) < _MOST_ROUNDS:
            # Edits that stop at the same place would all need the same second edit.
            fresh = [
                m
                for m, place in screener.partial.items()
                if place not in self._reached and m.likelihood >= least
            ]
            fresh = sorted(fresh, key=lambda mutation: -mutation.likelihood)[:_CONSIDERED]
            if not fresh:
                return
            harmless = screener.harmless(job, screener.unrefused(fresh))
            for mutation in set(fresh).difference(harmless):
                del screener.partial[mutation]
            if not harmless:
                return
            base = max(harmless, key=lambda mutation: mutation.likelihood)
            self._reached.add(screener.partial[base])
            others = self._second_edits(job, base, mutations)
            while job.remaining and not screener.survivors and (few := [*islice(others, _BATCH)]):
                joined = (_both(base, other) for other in few if other.edits != base.edits)
                screener.screen(job, [mutation for mutation in joined if mutation])

    def _second_edits(
        self, job: Job, base: Mutation, mutations: Sequence[Mutation]
    ) -> Iterator[Mutation]:
        screener = self._screener
        context, (fixed, _) = screener.context, screener.partial[base]
        left = located_after(job, context, screener.patch(base), screener.targets[fixed:])
        if not left.suspects:
            return iter(mutations)
        # The passing tests that run the new suspects must guard them.
        coverage = replace(context.coverage, passing=left.coverage.passing)
        screener.context = replace(context, coverage=coverage)
        job.report("search", f"One edit gets further. Next suspect: {left.suspects[0].label}")
        queue = MutationQueue(mutations_for(left), partial(job.report, "search"))
        return islice(queue.above(), _MOST_SECOND_EDITS)


def _both(base: Mutation, other: Mutation) -> Mutation | None:
    summary = f"{base.summary}, and {other.summary[0].lower()}{other.summary[1:]}"
    # Each half mends a failure of its own, so the pair is about as likely as the weaker half.
    weaker = base.likelihood * other.likelihood / (base.likelihood + other.likelihood)
    return together((base, other), summary, _TWO_PLACES * weaker)
