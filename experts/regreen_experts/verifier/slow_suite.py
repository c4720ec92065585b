"""A slow suite's tests in stages: the failing ones, those that can reach the change, the rest."""

from collections.abc import Sequence
from contextlib import suppress

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.events import ProvisionalFix, Withdrawn
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import counted
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Failure, Run, file_of, function_id
from regreen_experts.symbols import is_test_code
from regreen_experts.symbols.changed import changed_symbols

_MOST_NAMING_FILES = 2
_MOST_GUARDS = 10


class SlowSuite:
    """What a slow suite has shown so far about the candidates for one group of failures."""

    def __init__(self, context: Context) -> None:
        self.guards: list[str] = []
        """Tests that a fix broke when the whole suite ran."""
        self.withdrawn: dict[Patch, Attempt] = {}
        self._session = context.session
        self._staged = context.session.capabilities().staged
        self._index = context.index
        self._baseline = context.baseline
        self._whole = context.whole
        self._near: dict[Patch, int] = {}

    def _tests_near(self, context: Context, patch: Patch) -> list[str]:
        """The tests that were seen to run the changed code, and a few files that name it."""
        symbols = changed_symbols(self._index, patch)
        tests = [
            *self.guards,
            *(t for symbol in symbols for t in context.coverage.reaching(symbol)),
        ]
        if self._staged:
            tests += self._staged.reaching(symbols)
        tests += self._naming({symbol.name.partition(".")[0] for symbol in symbols})
        return [
            test
            for test in dict.fromkeys(tests)
            if test not in context.failing_tests and self._index.sources.exists(file_of(test))
        ]

    def _naming(self, names: set[str]) -> list[str]:
        counts = {}
        for file in filter(is_test_code, self._index.files):
            with suppress(RegreenError):
                text = self._index.sources.read(file)
                counts[file] = sum(text.count(name + end) for name in names for end in "(.")
        named = sorted(filter(counts.__getitem__, counts), key=lambda file: -counts[file])
        tested = (f for f in named if self._index.outline(f).tests)
        return [file for file, _ in zip(tested, range(_MOST_NAMING_FILES), strict=False)]

    def broken_near(self, job: Job, context: Context, patch: Patch) -> tuple[Failure, ...]:
        """The failures that a patch causes near the change. The whole suite has the last word."""
        targets = context.failing_tests
        if not (tests := self._tests_near(context, patch)):
            self._near[patch] = 0
            return ()
        run = self._session.run(job, tests, patch)
        self._near[patch] = len(set(run.passed).difference(targets))
        failed = [failure.test for failure in run.failures if failure.test not in targets]
        before = self._baseline
        if failed and not self._whole:
            before = self._session.run(job, failed)
        return tuple(f for f in run.failures if f.test in failed and before.proves(f.test))

    def before(self, job: Job, suite: Run, *, exact: bool = False) -> Run:
        """The suite without the patch. What passes with it need not run, unless for `exact`."""
        if not self._whole and not exact and self._staged:
            job.report("verify", "Running, without the fix, the tests that did not pass with it")
            known = set(map(function_id, self._baseline.outcomes))
            passed = [test for test in suite.passed if function_id(test) not in known]
            rest = self._staged.run_rest(job, passed).joined(self._baseline)
            # A test that fails in another way may have passed after the others.
            marks = {failure.test: _mark(failure) for failure in rest.failures}
            others = (f for f in suite.failures if function_id(f.test) not in known)
            if all(marks.get(failure.test) in (None, _mark(failure)) for failure in others):
                return rest
        if not self._whole:
            job.report("verify", "Running the whole suite without the fix")
            self._baseline, self._whole = self._session.run(job).joined(self._baseline), True
        return self._baseline

    def show(self, job: Job, candidate: Candidate, targets: Sequence[str], doubt: str) -> None:
        ran = f"{counted(len(targets), 'failing test')} now pass{'es' * (len(targets) == 1)}"
        near = self._near.get(candidate.patch)
        if near:
            ran += f", and so do{'es' * (near == 1)} {counted(near, 'test')} near the change"
        rest = "No other test has run with it yet." if not near else "The rest have not run yet."
        text = " ".join(filter(None, [f"{candidate.summary.rstrip('.')}.", doubt, f"{ran}.", rest]))
        job.emit(ProvisionalFix(" ".join(text.split()), candidate.patch.diff()))

    def withdraw(self, job: Job, attempt: Attempt, *, is_late: bool = False) -> Attempt:
        job.emit(Withdrawn(" ".join(attempt.reason.split())))
        if is_late:
            self.withdrawn[attempt.candidate.patch] = attempt
            self.guards += [failure.test for failure in attempt.failures[:_MOST_GUARDS]]
        return attempt


def _mark(failure: Failure) -> object:
    return failure.exception, [(frame.file, frame.function) for frame in failure.frames]
