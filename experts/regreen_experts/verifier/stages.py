"""A slow suite's tests in stages: the failing ones, those that can reach the change, the rest."""

from collections.abc import Sequence
from contextlib import suppress

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.events import ProvisionalFix, Withdrawn
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import counted
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Coverage, Failure, Run, file_of, function_id
from regreen_experts.runners.session import Session, Staged
from regreen_experts.symbols import SymbolIndex, is_test_code
from regreen_experts.symbols.changed import changed_symbols

_MOST_NAMING_FILES = 2
_MOST_GUARDS = 10


class Stages:
    def __init__(self, session: Session, index: SymbolIndex, baseline: Run, whole: bool) -> None:
        """Without `whole`, the baseline lacks most tests, and the session is `Staged`."""
        self.was_whole = whole
        self.coverage = Coverage()
        self.guards: list[str] = []
        """Tests that a fix broke when the whole suite ran."""
        self.withdrawn: dict[Patch, Attempt] = {}
        self._session = session
        self._index = index
        self._baseline = baseline
        self._whole = whole
        self._near: dict[Patch, int] = {}

    def near(self, patch: Patch, targets: Sequence[str]) -> list[str]:
        """The tests that were seen to run the changed code, and a few files that name it."""
        symbols = changed_symbols(self._index, patch)
        tests = [*self.guards, *(t for symbol in symbols for t in self.coverage.reaching(symbol))]
        if isinstance(self._session, Staged):
            tests += self._session.reaching(symbols)
        tests += self._naming({symbol.name.partition(".")[0] for symbol in symbols})
        return [
            test
            for test in dict.fromkeys(tests)
            if test not in targets and self._index.sources.exists(file_of(test))
        ]

    def _naming(self, names: set[str]) -> list[str]:
        counts = {}
        for file in filter(is_test_code, self._index.files):
            with suppress(RegreenError):
                text = self._index.sources.read(file)
                counts[file] = sum(text.count(name + end) for name in names for end in "(.")
        named = sorted(filter(counts.__getitem__, counts), key=lambda file: -counts[file])
        tested = (f for f in named if any(s.is_test for s in self._index.outline(f).symbols))
        return [file for file, _ in zip(tested, range(_MOST_NAMING_FILES), strict=False)]

    def broken_near(self, job: Job, patch: Patch, targets: Sequence[str]) -> tuple[Failure, ...]:
        """The failures that a patch causes near the change. The whole suite has the last word."""
        if not (tests := self.near(patch, targets)):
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
        if not self._whole and not exact and isinstance(self._session, Staged):
            job.report("verify", "Running, without the fix, the tests that did not pass with it")
            known = set(map(function_id, self._baseline.outcomes))
            passed = [test for test in suite.passed if function_id(test) not in known]
            rest = self._session.run_rest(job, passed).joined(self._baseline)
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
