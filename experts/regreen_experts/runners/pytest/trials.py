"""Runs each trial of a screening, in a warm process where that can take it."""

from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Screened
from regreen_experts.runners.pytest.fresh import FreshRun
from regreen_experts.runners.pytest.isolation import Isolation, IsolationChooser
from regreen_experts.runners.pytest.screening import Results, Schedule
from regreen_experts.runners.pytest.tracer import Tracer
from regreen_experts.runners.pytest.units import Units
from regreen_experts.runners.pytest.worker_pool import WorkerPool
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import SymbolIndex

if TYPE_CHECKING:
    from regreen_probe import messages


class TrialRunner:
    def __init__(
        self,
        index: SymbolIndex,
        pool: WorkerPool,
        tracer: Tracer,
        chooser: IsolationChooser,
        units: Units,
    ) -> None:
        self._index, self._pool, self._tracer = index, pool, tracer
        self._chooser, self._units = chooser, units
        self._threads = ThreadPoolExecutor(pool.size)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def screen(
        self,
        job: Job,
        trials: Iterable[Trial],
        tests: Sequence[str],
        *,
        isolate: bool,
        run_all: bool,
    ) -> Generator[tuple[Trial, Screened], None, None]:
        warm = all(map(self._tracer.is_warm, tests))

        def isolation_of(trial: Trial) -> Isolation:
            self._pool.permissions.admit()
            return self._chooser.of(trial, isolate) if warm else "fresh"

        def run(isolation: Isolation, batch: list[Trial]) -> Results:
            if isolation == "fresh":
                return [(trial, self._screen_fresh(job, trial, tests)) for trial in batch]
            results: Results = []
            while (rest := batch[len(results) :]) and (job.remaining or not results):
                results += self._screen_warm(job, rest, tests, run_all, isolation == "shared")
            return results

        seconds = self._pool.timings.of(tests[0]) if tests else 0
        width = 1 if self._pool.services.one_at_a_time else self._pool.size
        return Schedule(self._threads, width, isolation_of, run, seconds).results(job, trials)

    def _screen_warm(
        self, job: Job, trials: list[Trial], tests: Sequence[str], run_all: bool, share: bool
    ) -> Results:
        """Results for the first trial at least."""
        trials = trials if share else trials[:1]
        units = [self._units.sources_of(trial) for trial in trials]
        on_disk = not share and self._chooser.is_read_from_disk(trials[0])
        patch = Patch.of(self._index.sources, trials[0] if on_disk else ())
        task: messages.Screen
        task = {"do": "screen", "trials": units, "run_all": run_all, "on_disk": on_disk}
        replies = self._pool.ask(job, tests, task, patch, share=share)
        last = next((own for own in replies[-1:] if own["event"] == "screened"), None)
        if last and last["stalled"] and last["failed"] not in self._pool.timings.hung:
            # It may have waited for a lock or for the CPU, through no fault of its own.
            task["trials"] = [units[len(replies) - 1]]
            again = self._pool.ask(job, tests, task, patch, share=share, retry=True)
            replies[-1:] = again or [last]
        for reply in replies:
            if reply["event"] == "screened" and not reply["failed"]:
                self._pool.timings.learn_mended(tests, reply["seconds"])
        results: Results = [
            (trial, self._result_of(trial, reply))
            for trial, reply in zip(trials, replies, strict=False)
        ]
        if len(results) < len(trials) and not (last and last["hung"]):
            # The next one took its process down.
            results.append((trials[len(results)], Screened((), tests[0])))
        return results

    def _result_of(self, trial: Trial, reply: "messages.Reply") -> Screened | None:
        if reply["event"] != "screened":
            return None
        ran = [*reply["passed"], reply["failed"]]
        if reply["unused"] and self._chooser.learn_unused(trial, reply["unused"], ran):
            return None
        return msgspec.convert(reply, Screened)

    def _screen_fresh(self, job: Job, trial: Trial, tests: Sequence[str]) -> Screened:
        patch = Patch.of(self._index.sources, trial)
        timings = self._pool.timings
        for retry in (False, True):
            limits = timings.warm_limits(tests, retry=retry)
            walls = {test: wall + timings.head_start for test, (wall, _) in limits.items()}
            each = partial(FreshRun.run, job=job, tests=tests, limits=walls)
            run, fresh = self._pool.fresh(job, patch, each, alone=retry)
            stalled = (f.test for f in run.failures if f.hung and f.test in fresh.waited)
            if timings.hung.issuperset(stalled):
                break
        passed = tuple(test for test in tests if run.proves(test))
        failed = next((test for test in tests if test not in passed), "")
        return Screened(passed, failed, hung=any(failure.hung for failure in run.failures))
