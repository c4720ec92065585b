"""Runs the tests that are due in the kept process, a batch at a time."""

from collections.abc import Sequence
from itertools import takewhile

from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.news import Tested
from regreen_experts.evidence.results import Failure, Outcome, file_of
from regreen_experts.runners.pytest.live.batches import Batches, Results, run_of
from regreen_experts.runners.pytest.live.due import Due
from regreen_experts.runners.pytest.live.kept import KeptProcess
from regreen_experts.runners.pytest.live.record import Record
from regreen_experts.runners.watcher import Tell

_AFTER_FAILURE = 0.1
"""Seconds for which tests go on after the first failure, before its values are fetched."""
_FIRST_BATCH_SECONDS, _GROWTH = 0.015, 6
"""Each batch has a fork of its own, in which its tests keep the order of the suite."""
_FILES_AT_A_START = 3


class Affected:
    """For one snapshot."""

    def __init__(
        self, sources: Sources, kept: KeptProcess, due: Due, batches: Batches, record: Record
    ) -> None:
        self.sources = sources
        self.outcomes: dict[str, Outcome] = {}
        self._kept, self._due, self._batches, self._record = kept, due, batches, record
        self._batch_seconds = _FIRST_BATCH_SECONDS

    def run(self, job: Job, tell: Tell) -> bool:
        """True if it paused, after a failure or for want of time."""
        count, has_failed = 1, False
        self._due.remove(self._record.cold_only)
        while self._due.is_any:
            if has_failed or not job.remaining:
                return True
            self._kept.advance(self.sources)
            process = self._kept.ready(job)
            ranked = self._due.ranked(process.tests if process else {}, self.outcomes)
            files = [own for own in ranked if not _is_test(own)]
            # Only pytest can collect more. With another runner, the other files must wait.
            is_fixed = bool(process and not process.collects and self.outcomes)
            if files and self._record.is_slow and files[0] not in self._red_files():
                is_fixed = is_fixed or not self._due.is_worth_an_import(files[0])
            if tests := list((filter if is_fixed else takewhile)(_is_test, ranked)):
                has_failed = self._run(job, self._due.first(tests, self._batch_seconds), tell)
                self._batch_seconds *= _GROWTH
            elif is_fixed:
                break
            elif files:
                # Few at first, so that the likeliest need not wait for the others' imports.
                most = count if self._kept.collects else _FILES_AT_A_START
                has_failed, count = self._collect(job, files[:most], tell), 2 * count
        return False

    def _red_files(self) -> set[str]:
        return set(map(file_of, self._record.red))

    def _collect(self, job: Job, files: Sequence[str], tell: Tell) -> bool:
        there, red = list(filter(self.sources.exists, files)), self._record.red.intersection(files)
        if not (there or red):
            self._due.remove_files(files)
            return False
        process = self._kept.started(job, there)
        errors = {test: own for test, own in process.errors.items() if test not in self.outcomes}
        results: Results = {test: ("failed", own) for test, own in errors.items()}
        if process.alive:
            # A file or a folder that could not be collected has no test to pass in its stead.
            results |= dict.fromkeys(red - process.errors.keys(), ("passed", None))
            self._due.remove_files(set(files) - process.tests.keys())
        else:
            self._due.clear()
        self._tell(results, tell)
        return bool(errors)

    def _run(self, job: Job, batch: Sequence[str], tell: Tell) -> bool:
        record, process = self._record, self._kept.process
        assert process is not None
        tests = record.in_order((t for t in batch if t not in record.cold_only), process.places)
        is_used, failures = process.has_run_unforked, list(self.outcomes.values()).count("failed")
        quiet: Results = {}
        doubted: list[str] = []

        def hear(test: str, outcome: Outcome, failure: Failure | None) -> None:
            if failure and is_used and test not in record.red:
                # With no fork, it has run after tests that come later in the suite.
                doubted.append(test)
            elif failure or test in record.red:
                self._tell({test: (outcome, failure)}, tell)
            else:
                quiet[test] = outcome, None

        after = job.remaining if failures else _AFTER_FAILURE
        limits = self._due.limits(tests) if record.is_slow else {}
        count = self._batches.run(job, self._kept, tests, hear, after_failure=after, limits=limits)
        self._due.remove({*tests[:count], *record.cold_only}.difference(doubted))
        record.unlearned.update(dict.fromkeys(tests[:count]))
        self._tell(quiet, tell)
        if doubted:
            self._kept.stop()
        return list(self.outcomes.values()).count("failed") > failures

    def _tell(self, results: Results, tell: Tell) -> None:
        for test, (outcome, failure) in results.items():
            self.outcomes[test] = outcome
            self._record.red -= {test, file_of(test)}
            self._record.red |= {test} if failure else set()
        if results:
            tell(Tested(run_of(results)))


def _is_test(name: str) -> bool:
    return "::" in name
