"""Works through a slow suite in new processes, a few files at a time."""

import itertools
import posixpath
from collections.abc import Iterable, Sequence

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import counted
from regreen_experts.evidence.news import Tested
from regreen_experts.evidence.results import Failure, Outcome, file_of
from regreen_experts.runners.pytest.live.batches import Batches, Results, run_of
from regreen_experts.runners.pytest.live.kept import KeptProcess
from regreen_experts.runners.watcher import Tell

_FILES_AT_ONCE, _MOST_FIRST = 6, 12


class Rest:
    def __init__(self, kept: KeptProcess, batches: Batches) -> None:
        self._kept, self._batches = kept, batches
        self._files: list[str] = []
        self._entries: object = None
        self._turns = itertools.count(1)
        self._tried: dict[str, int] = {}
        self._checked: set[str] = set()
        self._mapped: set[str] = set()

    def check_again(self, changed: Iterable[str]) -> None:
        self._checked = set()
        self.map_again(changed)

    def map_again(self, files: Iterable[str]) -> None:
        self._mapped.difference_update(files)

    def run(self, job: Job, sources: Sources, first: Sequence[str], tell: Tell) -> None:
        try:
            self._kept.advance(sources)
            for file in first[:_MOST_FIRST]:
                if file not in self._checked:
                    job.report("test", f"Running the other tests: {file}")
                    self._check(job, [file], tell)
            if sources.entries is not self._entries:
                self._list(job, sources, tell)
            while waiting := self._waiting(first):
                job.report("test", f"Running the other tests: {counted(len(waiting), 'file')} left")
                # Django's runner takes whole folders.
                near = (f for f in waiting if posixpath.dirname(f) == posixpath.dirname(waiting[0]))
                self._check(job, [*near][:_FILES_AT_ONCE], tell)
        finally:
            self._kept.stop()

    def release(self) -> None:
        self._kept.close()

    def _check(self, job: Job, files: Sequence[str], tell: Tell) -> None:
        # A file that is cancelled again and again must not keep the others from their turn.
        self._tried.update(dict.fromkeys(files, next(self._turns)))
        tested = self._tested(job, files)
        self._checked.update(files)
        self._mapped.update(files)
        tell(tested)

    def _list(self, job: Job, sources: Sources, tell: Tell) -> None:
        job.report("test", "Listing the tests")
        process = self._kept.started(job, ())
        if not (process.is_ready or process.errors):
            raise process.not_started()
        if process.errors:
            tell(Tested(run_of({t: ("failed", own) for t, own in process.errors.items()})))
        files = [*process.uncollected, *process.tests, *process.errors]
        self._files = [own for own in dict.fromkeys(files) if not self._kept.member.is_within(own)]
        self._entries = sources.entries if process.is_ready else None

    def _waiting(self, first: Sequence[str]) -> list[str]:
        ranks = {file: at - len(first) for at, file in enumerate(first)}
        waiting = (file for file in self._files if file not in self._checked)
        return sorted(waiting, key=lambda file: ranks.get(file, self._tried.get(file, 0)))

    def _tested(self, job: Job, files: Sequence[str]) -> Tested:
        learns = not self._mapped.issuperset(files)
        results, is_whole = self._results(job, files, None, learns)
        failed = [test for test, (_, failure) in results.items() if failure and "::" in test]
        if failed and learns:
            # Being traced may be all that is wrong with them.
            again, _ = self._results(job, sorted(set(map(file_of, failed))), failed, False)
            results = {test: own for test, own in results.items() if test not in failed} | again
        return Tested(run_of(results, complete=is_whole), tuple(files) if is_whole else ())

    def _results(
        self, job: Job, files: Sequence[str], only: Sequence[str] | None, learns: bool
    ) -> tuple[Results, bool]:
        results: Results = {}
        tests: list[str] | None = None

        def hear(test: str, outcome: Outcome, failure: Failure | None) -> None:
            results[test] = outcome, failure

        while tests is None or tests:
            self._kept.stop()
            process = self._kept.started(job, files)
            results.update((test, ("failed", own)) for test, own in process.errors.items())
            known = [test for file in files for test in process.tests.get(file, ())]
            known.sort(key=process.places.__getitem__)
            chosen = set(only or known) if tests is None else set(tests)
            if not (process.alive and (tests := [test for test in known if test in chosen])):
                return results, process.alive
            count = self._batches.run(job, self._kept, tests, hear, learns=learns)
            del tests[:count]
        return results, results.keys() >= set(only or known)
