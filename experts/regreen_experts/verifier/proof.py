"""Runs the tests that prove a patch: the failing ones, the whole suite, and repeats."""

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.causes.repeats import passes
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import first_line, listed
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Failure, Run, file_of, is_within
from regreen_experts.runners.unreachable import describe_unreachable
from regreen_experts.verifier.regressions import broken_tests, evidence_of, vanished
from regreen_experts.verifier.slow_suite import SlowSuite

_MOST_RETRIED = 3


class Proof(Struct, frozen=True):
    context: Context
    slow: SlowSuite | None = None
    """For a slow suite. A verdict is then provisional until `confirm` has given its own."""

    def begin(self, job: Job, patch: Patch, *, has_passed: bool = False) -> None:
        """Start the runs that `test` will ask for, if they can go on side by side."""
        context = self.context
        if (ahead := context.session.capabilities().ahead) and not (self.slow or context.is_slow):
            ahead(job, (), patch)
            if not has_passed:
                ahead(job, context.failing_tests, patch)
            ahead(job, context.failing_tests, None)

    def test(self, job: Job, candidate: Candidate) -> Attempt:
        patch, targets = candidate.patch, self.context.failing_tests
        job.report("verify", f"Testing: {candidate.summary}")
        run = self.context.session.run(job, targets, patch)
        if run.denied:
            return denied(candidate, run)
        if unproved := [test for test in targets if not self._is_mended(run, test)]:
            self._check_services(job, unproved, run)
            return Attempt(
                candidate, "failed", _still_failing(unproved, run), failures=run.failures
            )
        for change in patch.changes:
            if elsewhere := run.shadowed.get(change.file):
                return Attempt(candidate, "failed", f"The tests import {elsewhere} instead.")
        if self.slow:
            return self._test_near(job, candidate, self.slow)
        job.report("verify", f"Provisional, running the other tests: {candidate.summary}")
        self.begin(job, patch, has_passed=True)
        attempt = self._test_all(job, candidate)
        if attempt.verdict == "fixed" and (reason := self._why_flaky(job, targets, patch)):
            return Attempt(candidate, "flaky", reason)
        return attempt

    def _is_mended(self, run: Run, test: str) -> bool:
        """A file that the change kept from loading may hold tests that failed before it too."""
        failed = {failure.test for failure in run.failures if is_within(failure.test, test)}
        is_excused = test == file_of(test) and failed <= set(self.context.change.failed_before)
        return run.proves(test) or (bool(failed) and is_excused and run.complete)

    def _test_near(self, job: Job, candidate: Candidate, slow: SlowSuite) -> Attempt:
        patch, targets = candidate.patch, self.context.failing_tests
        slow.show(job, candidate, targets, candidate.doubt)
        if failures := slow.broken_near(job, self.context, patch):
            return slow.withdraw(job, _broke(candidate, [f.test for f in failures], failures))
        if reason := self._why_flaky(job, targets, patch):
            return slow.withdraw(job, Attempt(candidate, "flaky", reason))
        return Attempt(candidate, "fixed")

    def confirm(self, job: Job, attempt: Attempt) -> Attempt:
        """The verdict on a provisional attempt, from the whole suite."""
        assert self.slow is not None
        targets = self.context.failing_tests
        self.slow.show(job, attempt.candidate, targets, attempt.reason)
        job.report("verify", f"Running the whole suite: {attempt.candidate.summary}")
        proved = self._test_all(job, attempt.candidate)
        if proved.verdict != "fixed":
            return self.slow.withdraw(job, proved, is_late=True)
        return replace(attempt, evidence=proved.evidence, run=proved.run)

    def _test_all(self, job: Job, candidate: Candidate) -> Attempt:
        targets = self.context.failing_tests
        kept = self.keeps(job, candidate)
        if (suite := kept.run) is None:
            return kept
        if unproved := [test for test in targets if not self._is_mended(suite, test)]:
            reason = f"With the whole suite, {_still_failing(unproved, suite)}"
            return Attempt(candidate, "failed", reason, failures=suite.failures)
        if gone := vanished(self.context.baseline, suite, targets):
            return Attempt(candidate, "failed", f"With it, {listed(gone)} no longer runs.")
        evidence = evidence_of(self.context.baseline, suite, whole=self.context.whole)
        return Attempt(candidate, "fixed", evidence=evidence, run=suite)

    def keeps(self, job: Job, candidate: Candidate) -> Attempt:
        """`broke`, or else `unverified` with the run of the suite. See `with_gaps`."""
        before, suite, broken = self._regressions(job, candidate.patch)
        if suite.denied:
            return replace(denied(candidate, suite), verdict="broke")
        gaps = [
            *suite.all_gaps,
            *([describe_unreachable(suite.unreachable)] if suite.unreachable else ()),
        ]
        if not broken:
            broken, unexcused = self._new_failures(job, candidate.patch, before, suite)
            if unexcused:
                fail = "fails" if len(unexcused) == 1 else "fail"
                gaps.append(f"{listed(unexcused)} {fail} with it, and did not fail without it.")
        if broken:
            self._check_services(job, broken, suite)
            return _broke(candidate, broken, tuple(f for f in suite.failures if f.test in broken))
        return Attempt(candidate, "unverified", run=replace(suite, gaps=tuple(gaps)))

    def _new_failures(
        self, job: Job, patch: Patch, before: Run, suite: Run
    ) -> tuple[list[str], list[str]]:
        """Of the failures that `before` lacks, those that the patch causes, and those it may."""
        # A test that the patch adds has no past, and is judged by the task that wrote it.
        added = {change.file for change in patch.changes if change.before is None}
        failed = (failure.test for failure in suite.failures if file_of(failure.test) not in added)
        if not (new := [test for test in failed if not _has_failed(before, test)]):
            return [], []
        job.report("verify", f"Running {listed(new)} without the fix")
        control = self.context.session.run(job, new)
        new = [test for test in new if not _has_failed(control, test)]
        if passed := [test for test in new if control.proves(test)]:
            alone = self.context.session.run(job, passed, patch)
            passed = [test for test in passed if not alone.proves(test)]
        return passed, new

    def _check_services(self, job: Job, tests: list[str], run: Run) -> None:
        """A service that goes down in the middle of a repair is no candidate's fault."""
        known = {failure.test for failure in self.context.baseline.cut_off}
        cut_off = [test for test in tests if test in run.unreachable and test not in known][:1]
        if cut_off and self.context.session.run(job, cut_off).unreachable:
            raise RegreenError(describe_unreachable(run.unreachable))

    def _regressions(self, job: Job, patch: Patch) -> tuple[Run, Run, list[str]]:
        """The suite without the patch and with it, and the tests that no longer pass.

        A test that fails there but not alone gets a second run of the suite.
        """
        suite = self._suite(job, patch)
        before = self.slow.before(job, suite) if self.slow else self.context.baseline
        broken = broken_tests(before, suite)
        few = broken[:_MOST_RETRIED]
        if few and all(map(self.context.session.run(job, few, patch).proves, few)):
            before = (
                self.slow.before(job, suite, exact=True) if self.slow else self.context.baseline
            )
            if broken := broken_tests(before, suite):
                suite = self._suite(job, patch)
                broken = broken_tests(before, suite)
        return before, suite, broken

    def _suite(self, job: Job, patch: Patch) -> Run:
        suite = self.context.session.run(job, (), patch)
        # The user may have named tests that the suite leaves out.
        outside = [test for test in self.context.baseline.outcomes if not suite.outcomes_of(test)]
        named = [test for test in outside if self.context.index.sources.exists(file_of(test))]
        return suite.joined(self.context.session.run(job, named, patch)) if named else suite

    def _why_flaky(self, job: Job, targets: list[str], patch: Patch) -> str:
        control = self.context.session.run(job, targets)
        if lucky := [test for test in targets if control.proves(test)]:
            return f"{_called_flaky(lucky)} without any change too."
        if any(failure.phase == "collect" for failure in self.context.failures):
            return ""
        with job.detached() as repeating:
            passed, runs = passes(repeating, self.context, targets, patch.edits())
        unsteady = [test for test in targets if 0 < passed[test] < runs]
        # None at all may show only that a warm process can't take this patch.
        if not unsteady and (unseen := [test for test in targets if not passed[test]]):
            again = self.context.session.run(job, targets, patch)
            unsteady = [test for test in unseen if not again.proves(test)]
        if unsteady:
            return f"{_called_flaky(unsteady)} only some of the time with this patch."
        return ""


def with_gaps(attempt: Attempt) -> Attempt:
    """The last word on the attempt that is offered: doubtful, if its run of the suite has gaps.

    It comes after the search, since no other candidate would fill them.
    """
    gaps = [gap for gap in attempt.run.gaps if gap not in attempt.reason] if attempt.run else []
    if not gaps or attempt.verdict not in ("fixed", "doubtful", "unverified"):
        return attempt
    return replace(attempt, verdict="doubtful", reason=" ".join([attempt.reason, *gaps]).strip())


def _has_failed(run: Run, test: str) -> bool:
    """Whether it failed, or could not even be collected."""
    if test in run.outcomes:
        return run.outcomes[test] == "failed"
    # An id that is new at each collection stands for its function.
    if run.complete and "failed" in run.outcomes_of(test):
        return True
    return any(each.phase == "collect" and is_within(test, each.test) for each in run.failures)


def _broke(candidate: Candidate, tests: list[str], failures: tuple[Failure, ...]) -> Attempt:
    detail = f": {_told(failures[0])}" if failures else ""
    return Attempt(candidate, "broke", f"It breaks {listed(tests)}{detail}", failures=failures)


def denied(candidate: Candidate, run: Run) -> Attempt:
    reason = f"It tries to {listed(run.denied, most=2)}, which changed code may not do."
    return Attempt(candidate, "failed", reason, failures=run.failures)


def _told(failure: Failure) -> str:
    return f"{failure.exception}: {first_line(failure.message)}".removesuffix(": ")


def _still_failing(tests: list[str], run: Run) -> str:
    if run.failures:
        return f"{listed(tests)} still fail{'s' * (len(tests) == 1)}: {_told(run.failures[0])}"
    return f"{listed(tests)} did not run to a pass."


def _called_flaky(tests: list[str]) -> str:
    return listed(tests) + (" are flaky: they pass" if tests[1:] else " is flaky: it passes")
