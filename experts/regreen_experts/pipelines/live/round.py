"""The work on one snapshot. It may be cancelled at any point, and carries on from there.

    edit -> the tests that it reaches -> values -> cause -> all tests -> answer -> get ready

The first steps are warm and take a moment. The run of all tests is fresh, so the results at rest
are those of a terminal.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.evidence.news import Broke, Tested
from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.pipelines.live.blame import Blame
from regreen_experts.pipelines.live.knowledge import Knowledge
from regreen_experts.pipelines.live.news import Listener, Located, Prepared
from regreen_experts.pipelines.live.showing import Showing, lines_for
from regreen_experts.pipelines.report import Location
from regreen_experts.runners.watcher import Watcher

_DUE_SECONDS = 10.0
"""After this, the tests that an edit reaches wait with all the others."""
_BEFORE_THE_CAUSE = 1.0
"""The same, once one has failed."""
_FIRST_VALUES = 3


class Round:
    def __init__(self, known: Knowledge, watcher: Watcher, blame: Blame, showing: Showing) -> None:
        self.known = known
        self._watcher, self._blame, self._showing = watcher, blame, showing
        self._failures: dict[str, Failure] = {}
        self._suspects: dict[str, Sequence[Suspect]] = {}
        self._blamed: set[str] = set()
        self._has_run_due = self._has_run_all = False

    def work(self, job: Job, expected: Collection[str], tell: Listener) -> None:
        """`expected` are the files in which the next edit is likely."""
        if not self._has_run_due:
            hear = partial(self._take, tell=tell)
            job.report("test", "Running the tests that the edit can reach")
            with job.part(_DUE_SECONDS) as timed:
                is_paused = self._watcher.run_due(timed, hear) and timed.remaining
            with job.part(_BEFORE_THE_CAUSE) as timed:
                while is_paused:
                    self.show(job, tell, _FIRST_VALUES)
                    is_paused = self._watcher.run_due(timed, hear) and timed.remaining
            self._has_run_due = True
        self.show(job, tell, _FIRST_VALUES)
        if not self._has_run_all:
            # Whatever is in the way of the cause, the run of all tests names it better.
            with suppress(RegreenError):
                self._explain(job, tell)
        job.report("test", "Running the other tests")
        job.check()
        if not self._failures:
            # The next save may well come before all tests have run.
            self._watcher.get_ready(job, expected)
        with job.background() as quiet:
            run = self.known.whole_run(quiet)
        if run is not None:
            self._watcher.saw(run)
            self._has_run_all = True
            self._take(Tested(run, (".",) * run.complete), tell)
            self._explain(job, tell)
        with job.background() as quiet:
            if self._failures and (repair := self.known.prepare(quiet)):
                tell(Prepared(repair))
        job.report("test", "Getting ready for the next edit")
        self._watcher.get_ready(job, expected)
        self._watcher.learn(job)
        self._watcher.get_ready(job, expected)
        if run is None:
            self._run_rest(job, tell)

    def _run_rest(self, job: Job, tell: Listener) -> None:
        def hear(tested: Tested) -> None:
            known = set(self._failures)
            self._take(tested, tell)
            if self._failures.keys() - known:
                self.show(job, tell, _FIRST_VALUES)
                with suppress(RegreenError):
                    self._explain(job, tell)

        with job.background() as quiet:
            self._watcher.run_rest(quiet, hear)

    def _take(self, tested: Tested, tell: Listener) -> None:
        run = tested.run
        for test in (*tested.outdates(self._failures), *run.outcomes):
            self._failures.pop(test, None)
        self._failures.update((failure.test, failure) for failure in run.failures)
        self._blame.saw(run, is_whole="." in tested.whole)
        tell(tested)

    def _explain(self, job: Job, tell: Listener) -> None:
        if self._failures:
            job.report("cause", "Finding the cause")
            job.check()
            location = self.known.explain(job, list(self._failures.values()))
            if not self._has_run_all:
                # A test that fails only in a warm process loses its mark here.
                self._take(Tested(location.run), tell)
            tell(Located(location))
            self._tell_broken(self._blame.by_cause(self.known.index, location), tell)
            self.show_located(job, location, tell)

    def _tell_broken(self, found: Iterable[Broke], tell: Listener) -> None:
        for broke in found:
            self._blamed.update(broke.tests)
            tell(broke)

    def show_located(self, job: Job, location: Location, tell: Listener) -> None:
        self._failures.update((failure.test, failure) for failure in location.failures)
        self._suspects.update(
            (f.test, own.suspects) for own in location.groups for f in own.failures
        )
        self.show(job, tell)

    def show(self, job: Job, tell: Listener, most: int | None = None) -> None:
        index = self.known.index
        unblamed = (own for own in self._failures.values() if own.test not in self._blamed)
        self._tell_broken(self._blame.at_once(index, unblamed), tell)
        for failure in self._showing.chosen(self._failures.values())[:most]:
            edited = self._blame.since_green(index, failure.test) or ()
            lines = lines_for(failure, edited, self._suspects.get(failure.test, ()))
            if shown := self._showing.of(job, failure, lines):
                tell(shown)
