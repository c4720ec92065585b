"""When more time would not help: the next second is too unlikely to turn up the fix."""

import time

from regreen_experts.languages.shared.mutation import Mutation
from regreen_experts.verifier.chance import least_likelihood

_LEAST_CHANCE_A_SECOND = 0.006
_LEAST_SECONDS = 3.0
"""Nobody gains by an answer that comes sooner than this."""
_LEAST_RATE = 100
"""Edits a second. With slower tests the budget ends the search."""
_USUAL_BUDGET = 60.0


class Patience:
    def __init__(self, seconds: float) -> None:
        """One who gives the search more than the usual time is willing to wait for long shots."""
        self._began = time.monotonic()
        self._eagerness = min(1.0, _USUAL_BUDGET / max(1.0, min(seconds, 3600))) ** 2

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    def rate(self, tried: int) -> float:
        return tried / max(0.5, self.spent)

    def floor(self, tried: int) -> float:
        """The worth of an edit below which the search ends."""
        if self.spent < _LEAST_SECONDS:
            return 0.0
        return _LEAST_CHANCE_A_SECOND * self._eagerness / max(_LEAST_RATE, self.rate(tried))

    def may_be_offered(self, mutation: Mutation) -> bool:
        """A less likely edit can only point at a line, which is worth a few seconds at most."""
        least = least_likelihood() * self._eagerness
        return mutation.likelihood >= least or self.spent < _LEAST_SECONDS
