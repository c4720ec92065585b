"""Python's `Watcher`."""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.news import Shown, Tested
from regreen_experts.evidence.results import Failure, Frame, Outcome, Run, file_of
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.runners.pytest.live.batches import Batches, run_of
from regreen_experts.runners.pytest.live.due import Due
from regreen_experts.runners.pytest.live.guesses import Guesses
from regreen_experts.runners.pytest.live.kept import KeptProcess
from regreen_experts.runners.pytest.live.packages import Installed
from regreen_experts.runners.pytest.live.process import LiveProcess
from regreen_experts.runners.pytest.live.reach import Reach
from regreen_experts.runners.pytest.live.rest import Rest
from regreen_experts.runners.pytest.live.values import values_of
from regreen_experts.runners.watcher import Tell
from regreen_experts.symbols import SymbolIndex

_AFTER_FAILURE = 0.1
"""Seconds for which tests go on after the first failure, before its values are fetched."""
_UNTIMED_SECONDS = 1.5
_MOST_EDITS = 50
"""A checkout that changes more files reaches too much to be worth ordering."""
_FILES_FOR_EACH, _MOST_EXPECTED, _LIKELY = 3, 8, 0.25


class PytestWatcher:
    def __init__(self, permissions: Permissions, shelf: Shelf) -> None:
        # Watching what the user's own code does serves only to confine candidates later.
        self._settings = replace(permissions.settings, confinement="off")
        own = Permissions(self._settings)
        self._reach, self._guesses = Reach(), Guesses()
        self._due = Due(self._reach, self._guesses)
        self._batches = Batches(self._reach, self._due)
        self._kept = KeptProcess(own, shelf, lasts=True)
        self._rest = Rest(KeptProcess(own, shelf, lasts=False), self._batches)
        self._installed: Installed | None = None
        self._sources: Sources | None = None
        self._failing: set[str] = set()
        self._outcomes: dict[str, Outcome] = {}
        """What has run warm on this snapshot."""
        self._suite: Mapping[str, Outcome] | None = None
        """The last whole run. A slow suite has none."""
        self._cold_only: set[str] = set()
        """Tests that have done otherwise in a warm process than in the whole suite."""
        self._unlearned: dict[str, None] = {}
        self._hung: set[str] = set()
        self._may_idle = True

    def environment(self, index: SymbolIndex) -> object:
        self._installed = self._installed or Installed(self._settings, index.sources.root)
        return self._installed.state()

    def take(
        self, index: SymbolIndex, changed: Mapping[str, str], failing: Collection[str]
    ) -> None:
        is_new = index.sources is not self._sources
        self._sources, self._failing = index.sources, set(failing)
        if not is_new:
            return
        self._outcomes = {}
        self._guesses.forget(changed)
        self._cold_only = {test for test in self._cold_only if file_of(test) not in changed}
        for file in list(changed)[:_MOST_EDITS]:
            self._due.add_edit(index, file, changed[file], self._failing)
        self._due.add_failing(failing)
        self._rest.outdate(changed, is_edit=True)

    def run_due(self, job: Job, tell: Tell) -> bool:
        try:
            return self._run_due(job, tell)
        finally:
            self._free_port()

    def _run_due(self, job: Job, tell: Tell) -> bool:
        count, has_failed = 1, False
        while self._sources and self._due.is_any:
            if has_failed or not job.remaining:
                return True
            self._kept.advance(self._sources)
            process = self._kept.process
            is_up = process is not None and process.is_running and process.is_ready
            if process and is_up:
                process.wait(job)
            ranked = self._due.ranked(process.tests if process and is_up else {}, self._outcomes)
            files = [own for own in ranked if "::" not in own]
            # Only pytest can collect more. With another runner, the other files must wait.
            is_fixed = process and is_up and not process.collects and self._outcomes
            tests = [own for own in ranked if "::" in own] if is_fixed else _ready_first(ranked)
            if tests:
                has_failed = self._run(job, tests, tell)
            elif is_fixed:
                break
            elif files:
                # Few at first, so that the likeliest need not wait for the others' imports.
                is_gradual = self._kept.collects
                has_failed = self._collect(
                    job, files[: count if is_gradual else _FILES_FOR_EACH], tell
                )
                count *= 2
        return False

    def _collect(self, job: Job, files: Sequence[str], tell: Tell) -> bool:
        process = self._kept.started(job, [f for f in files if self._exists(f)] or files[:1])
        errors = {test: own for test, own in process.errors.items() if test not in self._outcomes}
        if errors:
            self._outcomes |= dict.fromkeys(errors, "failed")
            tell(Tested(run_of({test: ("failed", own) for test, own in errors.items()})))
        if not process.alive:
            self._due.clear()
        for file in files:
            if file not in process.tests:
                self._due.remove_file(file)
        return bool(errors)

    def _exists(self, file: str) -> bool:
        return self._sources is not None and self._sources.exists(file)

    def _run(self, job: Job, tests: Sequence[str], tell: Tell) -> bool:
        self._due.remove(self._cold_only)
        tests = [test for test in tests if test not in self._cold_only]
        quiet: dict[str, tuple[Outcome, Failure | None]] = {}
        has_failed = False

        def hear(test: str, outcome: Outcome, failure: Failure | None) -> None:
            nonlocal has_failed
            has_failed |= failure is not None
            self._outcomes[test] = outcome
            if failure or not self._failing.isdisjoint([test, file_of(test)]):
                self._failing -= {test, file_of(test)}
                self._failing |= {test} if failure else set()
                tell(Tested(run_of({test: (outcome, failure)})))
            else:
                quiet[test] = outcome, None

        if tests:
            # In a slow suite, a test that was never timed may keep all the others waiting.
            is_timed = self._suite is not None or len(tests) == 1
            untimed = (test for test in tests if not (is_timed or test in self._due.seconds))
            limits = dict.fromkeys(untimed, min(_UNTIMED_SECONDS, self._settings.test_timeout))
            after = _AFTER_FAILURE if "failed" not in self._outcomes.values() else job.remaining
            count = self._batches.run(
                job, self._kept, tests, hear, after_failure=after, limits=limits
            )
            self._due.remove(tests[:count])
            self._unlearned.update(dict.fromkeys(tests[:count]))
        if quiet:
            tell(Tested(run_of(quiet)))
        return has_failed

    def saw(self, run: Run) -> None:
        self._due.clear()
        self._failing = {failure.test for failure in run.failures}
        for test, outcome in self._outcomes.items():
            if (run.outcomes.get(test, outcome) == "failed") != (outcome == "failed"):
                self._cold_only.add(test)
        if run.complete and all(failure.phase != "collect" for failure in run.failures):
            self._suite = run.outcomes
            self._due.seconds = dict(run.durations)
            self._reach.keep_only(run.outcomes)
        self._hung = {failure.test for failure in run.failures if failure.hung}

    def values(self, job: Job, failure: Failure, lines: Sequence[Frame]) -> Shown | None:
        if self._sources is None or failure.hung or failure.phase == "collect":
            return None
        try:
            self._kept.advance(self._sources)
            return values_of(job, self._kept, self._reach, self._failing, failure, lines)
        finally:
            self._free_port()

    def run_rest(self, job: Job, tell: Tell) -> None:
        if self._sources:
            self._suite = None
            due = dict.fromkeys(map(file_of, [*self._due.ranked({}, ()), *self._unlearned]))
            self._rest.outdate(set(map(file_of, self._unlearned)), is_edit=False)
            self._unlearned = {}
            self._rest.run(job, self._sources, list(filter(self._exists, due)), tell)
            self._due.clear()

    def get_ready(self, job: Job, files: Collection[str]) -> None:
        if not (self._sources and self._may_idle):
            return
        self._kept.advance(self._sources)
        self._kept.renew()
        if process := self._expecting(job, self._sources, files):
            code = [file for file in files if file.endswith(".py")]
            modules = list(self._batches.modules)
            process.ask(job, {"do": "expect", "files": code, "modules": modules})
        self._free_port()

    def _expecting(self, job: Job, sources: Sources, files: Collection[str]) -> LiveProcess | None:
        if self._suite is not None:
            process = self._kept.started(job, ())
            likely = list(process.uncollected)
        else:
            likely = [own for file in files for own in self._likely_for(sources, file)]
            likely = list(dict.fromkeys([*map(file_of, self._failing), *likely]))[:_MOST_EXPECTED]
            if not (likely := list(filter(sources.exists, likely))):
                return None
        process = self._kept.started(job, likely)
        return process if process.alive else None

    def _likely_for(self, sources: Sources, file: str) -> list[str]:
        if not file.endswith(".py"):
            return []
        guessed = self._guesses.files_for(sources, file).items()
        return [own for own, weight in guessed if weight >= _LIKELY][:_FILES_FOR_EACH]

    def learn(self, job: Job) -> None:
        process = self._kept.process
        if self._suite is None or not (process and process.is_running):
            return
        process.wait(job)
        known = [test for own in process.tests.values() for test in own]
        tests = [t for t in known if t in self._unlearned or t not in self._reach.sizes]
        tests = [test for test in tests if test not in self._hung]
        while tests and process.alive:
            count = self._batches.run(job, self._kept, tests, self._learned, learns=True)
            del tests[:count]
        self._unlearned = {}
        self._due.is_all_mapped = not (tests or process.errors)

    def _learned(self, test: str, outcome: Outcome, failure: Failure | None) -> None:
        self._unlearned.pop(test, None)

    def _free_port(self) -> None:
        """A server that was started at import would be in the way of every other run."""
        if self._kept.process and self._kept.process.holds_port:
            self._may_idle = False
            self._kept.stop()

    def release(self) -> None:
        self._kept.close()
        self._rest.release()


def _ready_first(ranked: Sequence[str]) -> list[str]:
    """The tests that come before the first file which is still to be collected."""
    return list(takewhile(lambda own: "::" in own, ranked))
