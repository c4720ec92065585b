"""The model and the search at once, so that neither delays the other by much."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.events import BestGuess
from regreen_experts.core.job import Job
from regreen_experts.strategies.search.strategy import search_near
from regreen_experts.strategies.strategy import Strategy
from regreen_experts.verifier.attempt_log import AttemptLog

# A local model needs the cores that the search would take.
_BESIDE_SECONDS = 20.0
_AFTERWARDS_SECONDS = 60.0
_GRACE_SECONDS = 30.0
"""For a strong model to offer its own fix, once the search has found one."""


class Together(Struct, frozen=True):
    model: Strategy
    search: Strategy
    warn: Callable[[str], None]

    def run(self, job: Job, context: Context, log: AttemptLog) -> None:
        """Search briefly while the model thinks, then at length, then around its misses."""
        was_cut = self._side_by_side(job, context, log)
        if was_cut and not (log.is_settled or log.has_guess or log.opinion):
            with job.part(min(_AFTERWARDS_SECONDS, job.remaining * 0.9)) as part:
                self.search(part, context, log)
        misses = [a for a in log.attempts if a.candidate.strategy == "model" and a.failures]
        # One that mends the failing tests and breaks others is the nearest.
        for miss in sorted(misses, key=lambda miss: miss.verdict != "broke"):
            if not (log.is_settled or log.has_guess):
                with job.part(context.limits.near_miss_seconds) as part:
                    search_near(part, context, log, miss.candidate.patch)

    def _side_by_side(self, job: Job, context: Context, log: AttemptLog) -> bool:
        """Whether the search ran out of time. If one settles the log, the other is interrupted."""
        with (
            job.part() as asking,
            job.part(_BESIDE_SECONDS) as searching,
            ThreadPoolExecutor(1) as pool,
        ):
            thinking = pool.submit(self.model, asking, context, log)
            thinking.add_done_callback(lambda _: searching.cancel() if log.is_settled else None)
            try:
                with suppress(Cancelled):
                    if not log.is_settled:
                        self.search(searching, context, log)
                was_cut = log.left is not None
                if not log.is_decided:
                    _show_best(job, log, asking.cancel)
                    wait([thinking], _GRACE_SECONDS if log.has_fix else None)
            except BaseException:
                # The model's candidate may be in the verifier, which runs under `job`.
                job.cancel()
                raise
            asking.cancel()
        try:
            with suppress(Cancelled):
                thinking.result()
        except RegreenError as error:
            self.warn(str(error))
        job.check()
        return was_cut


def _show_best(job: Job, log: AttemptLog, take: Callable[[], None]) -> None:
    """The user need not wait for the model."""
    if (best := log.best()) and not job.is_background:
        job.emit(BestGuess(best.candidate.summary, best.candidate.patch.diff(), take))
