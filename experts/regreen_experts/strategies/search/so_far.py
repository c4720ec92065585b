"""Shows the best survivor while the search goes on, and lets the user take it."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from regreen_experts.core.events import BestGuess
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.verifier.chance import SHOWN
from regreen_experts.verifier.rivals import Ranked

_SECONDS = 2.0
"""A search that ends sooner after its first survivor shows only its answer."""


class SoFar:
    def __init__(self, job: Job, ranked: Callable[[], Sequence[Ranked]]) -> None:
        self._job, self._ranked = job, ranked
        self._due = 0.0
        self._shown: Patch | None = None
        self.taken: Patch | None = None
        """Set by the user, from any thread."""

    def update(self) -> None:
        """For when there is a survivor. Ranking gets a fifth of the time at most."""
        began = time.monotonic()
        self._due = self._due or began + _SECONDS
        if self._job.is_background or self.taken or began < self._due:
            return
        best = next((each.candidate for each in self._ranked() if each.chance >= SHOWN), None)
        self._due = began + max(_SECONDS, 5 * (time.monotonic() - began))
        if best is None:
            self.withdraw()
        elif best.patch != self._shown:
            self._shown = best.patch
            take = partial(setattr, self, "taken", best.patch)
            self._job.emit(BestGuess(best.summary, best.patch.diff(), take))

    def withdraw(self) -> None:
        if self._shown:
            self._job.emit(BestGuess())
        self._shown = self.taken = None
