"""The model and the search at once, so that neither delays the other by much."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.strategies.search import search_near
from regreen_experts.strategies.strategy import Strategy, Verify

# A local model needs the cores that the search would take.
_BESIDE_SECONDS = 20.0
_NEAR_MISS_SECONDS = 5.0
_AFTERWARDS_SECONDS = 60.0


class Together(Struct, frozen=True):
    model: Strategy
    search: Strategy
    attempts: Sequence[Attempt]
    """Grows as `verify` is called."""
    warn: Callable[[str], None]

    def generate(self, job: Job, context: Context, verify: Verify) -> None:
        """Search briefly while the model thinks, then at length, then around its misses."""
        with ThreadPoolExecutor(1) as pool:
            thinking = pool.submit(self.model.generate, job, context, verify)
            try:
                with job.part(_BESIDE_SECONDS) as part:
                    self.search.generate(part, context, verify)
                was_cut = part.remaining < _BESIDE_SECONDS / 4
                wait([thinking])
            except BaseException:
                job.cancel()
                raise
        try:
            thinking.result()
        except RegreenError as error:
            self.warn(str(error))
        job.check()
        if was_cut and not self._has_guess():
            with job.part(min(_AFTERWARDS_SECONDS, job.remaining * 0.9)) as part:
                self.search.generate(part, context, verify)
        misses = [a for a in self.attempts if a.candidate.rung == "model" and a.failures]
        # One that mends the failing tests and breaks others is the nearest.
        for miss in sorted(misses, key=lambda miss: miss.verdict != "broke"):
            if not self._has_guess():
                with job.part(_NEAR_MISS_SECONDS) as part:
                    search_near(part, context, miss.candidate.patch, verify)

    def _has_guess(self) -> bool:
        return any(attempt.verdict == "doubtful" for attempt in self.attempts)
