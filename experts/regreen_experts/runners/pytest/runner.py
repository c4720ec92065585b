"""pytest, `unittest` and Django's test command as a `Runner`."""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.comparison import Recording
from regreen_experts.evidence.results import (
    Behaviour,
    Call,
    Coverage,
    Lines,
    Probed,
    Run,
    Screened,
    Version,
    Visit,
    Watch,
    file_of,
    function_id,
)
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.runners.pytest.ahead import RunsAhead
from regreen_experts.runners.pytest.coverage_cache import CoverageCache
from regreen_experts.runners.pytest.fresh import FreshRun
from regreen_experts.runners.pytest.isolation import IsolationChooser
from regreen_experts.runners.pytest.launch import Launcher
from regreen_experts.runners.pytest.live.watcher import PytestWatcher
from regreen_experts.runners.pytest.members import ROOT, Member
from regreen_experts.runners.pytest.timings import Forecast, TooSlow
from regreen_experts.runners.pytest.tracer import Tracer
from regreen_experts.runners.pytest.trials import TrialRunner
from regreen_experts.runners.pytest.units import Units, unit_of
from regreen_experts.runners.pytest.worker_pool import WorkerPool
from regreen_experts.runners.session import SLOW_SECONDS, Capabilities, Recorded, Trial
from regreen_experts.runners.watcher import Watcher
from regreen_experts.symbols import Symbol, SymbolIndex, family_of, is_test_code

if TYPE_CHECKING:
    from regreen_probe import messages

# Merely to collect this many takes longer than a repair of a small project.
_MANY_TEST_FILES = 150


class PytestRunner(msgspec.Struct, frozen=True):
    permissions: Permissions
    cache: Path | None = None
    """A file of the cache, for what runs of a slow suite have shown."""
    warn: Callable[[str], None] = lambda message: None
    masked: Callable[[str], str] = lambda text: text
    shelf: Shelf | None = None
    """It keeps the copies when a session ends."""
    member: Member = ROOT

    def of(self, member: Member, shelf: Shelf | None) -> "PytestRunner":
        cache = self.cache
        if cache and member.folder:
            cache = cache.with_stem(f"{cache.stem}-{zlib.crc32(os.fsencode(member.folder)):08x}")
        return msgspec.structs.replace(self, member=member, cache=cache, shelf=shelf)

    def open(self, index: SymbolIndex) -> "closing[PytestSession]":
        return closing(PytestSession(self, index))

    def watcher(self) -> Watcher:
        return PytestWatcher(self.permissions, self.shelf or Shelf(), self.member)

    def let_ask(self, may_ask: bool) -> None:
        self.permissions.may_ask = may_ask

    def is_self_contained(self) -> bool:
        return self.permissions.is_self_contained

    def stopped(self) -> list[str]:
        return list(self.permissions.stopped)


class PytestSession:
    """It is its own `Inspector`, `Comparer`, `StagedRuns` and `Recorder`."""

    def __init__(self, runner: PytestRunner, index: SymbolIndex) -> None:
        self.settings = runner.permissions.settings
        self._member = runner.member
        self._index = index
        self._cache = CoverageCache(runner.cache, index, runner.masked)
        self._units = Units(index)
        self._chooser = IsolationChooser(self._units)
        launcher = Launcher(index.sources, runner.permissions, runner.shelf, runner.member)
        self._pool = WorkerPool(launcher, runner.warn)
        self._tracer = Tracer(self._pool, self._chooser, self._cache)
        self._trials = TrialRunner(index, self._pool, self._tracer, self._chooser, self._units)
        self._compared: tuple[object, Behaviour] | None = None
        self._ahead = RunsAhead(
            partial(self._run, alone=False), self._pool.size, self._pool.timings.hung
        )

    def close(self) -> None:
        self._ahead.close()
        self._trials.close()
        self._pool.close()

    def run(self, job: Job, tests: Sequence[str] = (), patch: Patch | None = None) -> Run:
        run = self._ahead.take(job, tests, patch)
        # Changed code may have got further than the user's, and as far as a port or a service.
        return run if run and self._pool.may_overlap else self._run(job, tests, patch)

    def _run(
        self,
        job: Job,
        tests: Sequence[str] = (),
        patch: Patch | None = None,
        *,
        alone: bool = True,
        done: Collection[str] = (),
        forecast: Forecast | None = None,
    ) -> Run:
        timings = self._pool.timings
        limits = timings.for_changed_source() if patch else timings.for_hung_tests()
        if patch and any(is_test_code(change.file) for change in patch.changes):
            limits = {}
        run, fresh = self._pool.fresh(
            job, patch, lambda own: own.run(job, tests, limits, done, forecast), alone=alone
        )
        timings.learn(run, fresh.shared_seconds, patched=patch is not None)
        is_whole = run.complete and run.outcomes and not (tests or done or run.unreachable)
        if is_whole and alone and all(failure.phase != "collect" for failure in run.failures):
            self._cache.seconds = run.seconds
        return run

    def record(self, job: Job, tests: Sequence[str], patch: Patch, what: Recorded) -> Recording:
        made: list[Recording] = []

        def run(fresh: FreshRun) -> Run:
            made.append(fresh.record(job, tests, patch, what))
            return made[-1].run

        reviewed, _ = self._pool.fresh(job, patch, run, alone=True)
        return msgspec.structs.replace(made[-1], run=reviewed)

    def capabilities(self, place: str = ".") -> Capabilities:
        is_python = place == "." or family_of(file_of(place)) == "python"
        ahead = self._ahead.start if self._pool.may_overlap else None
        return (
            Capabilities(self, self, self._pool.warm_up, self, self._tracer, ahead, self)
            if is_python
            else Capabilities(recorder=self)
        )

    def begin_if_quick(self, job: Job) -> None:
        if self._pool.may_overlap and self._cache.seconds is not None and not self.is_slow():
            self._ahead.start(job, (), None)

    def is_slow(self) -> bool:
        if self._cache.seconds is not None:
            return self._cache.seconds > SLOW_SECONDS
        return len(self._member.test_files(self._index.sources)) > _MANY_TEST_FILES

    def start_from(self, tests: Sequence[str], *, trusting: bool = False) -> None:
        self._tracer.trusting = trusting
        if self.is_slow():
            self._pool.scope = sorted(set(map(file_of, tests)))

    def run_if_quick(self, job: Job) -> Run | None:
        try:
            if self.is_slow():
                return None
            return self._ahead.take(job, (), None) or self._run(job, forecast=Forecast())
        except TooSlow as slow:
            self._cache.seconds = slow.seconds
            return None

    def run_rest(self, job: Job, passed: Collection[str]) -> Run:
        return self._run(job, done=passed)

    def reaching(self, symbols: Sequence[Symbol]) -> list[str]:
        return self._cache.reaching(symbols)

    def collected(self, job: Job, failing: Sequence[str]) -> list[str]:
        self._tracer.collect(job, failing, ())
        return self._tracer.tests

    def trace(self, job: Job, failing: Sequence[str], passing: Sequence[str]) -> Coverage:
        return self._tracer.trace(job, failing, passing)

    def trace_passing(self, job: Job, tests: Sequence[str], wanted: Lines) -> dict[str, Lines]:
        coverage, warm = Coverage(), [*filter(self._tracer.is_warm, tests)]
        self._tracer.trace_passing(job, warm, wanted, (), coverage)
        return coverage.passing

    def _to_watch(self, failing: Sequence[str], passing: Sequence[str]) -> list[str]:
        tests = [*filter(self._tracer.is_warm, (*failing, *passing))]
        return self._pool.timings.with_one_hang(tests)

    def visit(
        self, job: Job, symbols: Sequence[Symbol], failing: Sequence[str], passing: Sequence[str]
    ) -> dict[Symbol, list[Visit]]:
        tests = self._to_watch(failing, passing)
        units = [unit_of(symbol) for symbol in symbols]
        visits: dict[Symbol, list[Visit]] = defaultdict(list)
        for reply in self._pool.ask(
            job, tests, {"do": "visit", "units": units, "failing": failing}
        ):
            if reply["event"] == "visited":
                visits[symbols[reply["unit"]]] += msgspec.convert(reply["visits"], list[Visit])
        return dict(visits)

    def probe(
        self,
        job: Job,
        tests: Sequence[str],
        patch: Patch,
        watch: Watch | None = None,
        *,
        traces: bool = False,
    ) -> list[Probed]:
        trial = patch.edits()
        is_swapped = not patch.changes or (
            # A swap would move the watched line.
            watch is None
            and self._chooser.of(trial, True) != "fresh"
            and not self._chooser.is_read_from_disk(trial)
        )
        is_warm = is_swapped and all(map(self._tracer.is_warm, tests))
        units = self._units.sources_of(trial) if is_warm else []
        task: messages.Probe = {
            "do": "probe",
            "units": units,
            "watched": msgspec.to_builtins(watch),
            "traces": traces,
        }
        if is_warm:
            replies = self._pool.ask(job, tests, task, retry=True)
        else:
            replies = self._pool.ask_anew(job, tests, task, patch) if watch else []
        probed = [msgspec.convert(own, Probed) for own in replies if own["event"] == "probed"]
        ran = {function_id(each.test) for each in probed}
        # A test that took the process down has no reply, and neither have those after it.
        return probed if watch or ran.issuperset(map(function_id, tests)) else []

    def screen(
        self,
        job: Job,
        trials: Iterable[Trial],
        tests: Sequence[str],
        *,
        isolate: bool = False,
        run_all: bool = False,
    ) -> Generator[tuple[Trial, Screened], None, None]:
        return self._trials.screen(job, trials, tests, isolate=isolate, run_all=run_all)

    def compare(
        self,
        job: Job,
        symbol: Symbol,
        trials: Sequence[Trial],
        failing: Sequence[str],
        passing: Sequence[str],
    ) -> Behaviour:
        # The verifier asks about the patch that has just been weighed against its rivals.
        key = symbol, tuple(trials), tuple(failing), tuple(passing)
        if self._compared and self._compared[0] == key:
            return self._compared[1]
        behaviour = self._compare(job, symbol, trials, failing, passing)
        self._compared = (key, behaviour) if len(behaviour.versions) == len(trials) else None
        return behaviour

    def _compare(
        self,
        job: Job,
        symbol: Symbol,
        trials: Sequence[Trial],
        failing: Sequence[str],
        passing: Sequence[str],
    ) -> Behaviour:
        places = [at for at, trial in enumerate(trials) if self._units.changed(trial) is not None]
        tests = self._to_watch(failing, passing)
        units = [self._units.sources_of(trials[at]) for at in places]
        unit = unit_of(symbol)
        task: messages.Task = {"do": "compare", "unit": unit, "trials": units, "failing": failing}
        replies = self._pool.ask(job, tests, task) if tests else []
        calls = [call for own in replies if own["event"] == "inputs" for call in own["calls"]]
        behaved = (own for own in replies if own["event"] == "behaved")
        return Behaviour(
            msgspec.convert(calls, tuple[Call, ...]),
            {places[own["trial"]]: msgspec.convert(own, Version) for own in behaved},
        )
