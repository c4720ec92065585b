"""Joins edits that each fix some of the failing tests, or some of one test's assertions."""

from collections.abc import Sequence

from regreen_experts.core.job import Job
from regreen_experts.languages.shared.mutation import Mutation, together
from regreen_experts.strategies.search.screener import Screener

_MOST_ROUNDS = 5
_CONSIDERED = 8


class Joins:
    def __init__(self, screener: Screener) -> None:
        self._screener = screener
        self._reached: set[tuple[int, int]] = set()

    def run(self, job: Job, mutations: Sequence[Mutation], least: float) -> None:
        """Try each mutation on top of the likeliest edit that gets further and breaks nothing.

        An edit less likely than `least` is left for later.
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
            joined = (_both(base, other) for other in mutations if other != base)
            screener.screen(job, [mutation for mutation in joined if mutation])


def _both(base: Mutation, other: Mutation) -> Mutation | None:
    summary = f"{base.summary}, and {other.summary[0].lower()}{other.summary[1:]}"
    return together((base, other), summary, base.likelihood * other.likelihood)
