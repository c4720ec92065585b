"""What every task's candidate must do: be sound, and keep the tests that passed passing."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.runners.session import Runner, Session
from regreen_experts.symbols import SymbolIndex, is_test_code, language_of
from regreen_experts.vcs.history import History
from regreen_experts.verifier.refusals import refusal
from regreen_experts.verifier.soundness import malformed, unsound
from regreen_experts.verifier.verifier import Verifier


class Suite:
    def __init__(self, runner: Runner, session: Session, index: SymbolIndex, may_run: bool) -> None:
        self.session = session
        self.index = index
        self.rejected: Callable[[Patch], str] = lambda patch: ""
        self._runner = runner
        self._may_run = may_run
        self._baseline = None if may_run else Run({})

    def baseline(self, job: Job) -> Run:
        if self._baseline is None:
            job.report("test", "Running the tests")
            try:
                self._baseline = self.session.run(job)
            except RegreenError:
                # A project with no tests needs no pytest.
                if any(map(is_test_code, self.index.files)):
                    raise
                self._baseline = Run({})
        return self._baseline

    def verifier(self, baseline: Run, failures: Sequence[Failure] = ()) -> Verifier:
        return Verifier(self.session, self.index, History(self.index), baseline, failures)

    def after(self, patch: Patch) -> tuple[SymbolIndex, AbstractContextManager[Session]]:
        """The patched project, and a session to trace or mutate it in."""
        index = self.index.over(patch.laid_over(self.index.sources))
        return index, self._runner.open(index)

    def flaw(self, candidate: Candidate, *, is_source: bool = True) -> Attempt | None:
        """The verdict, if it needs no test run."""
        patch = candidate.patch
        reason = malformed(self.index, patch)
        if reason := reason or next(filter(None, map(unsound, patch.changes)), ""):
            return Attempt(candidate, "failed", reason)
        code = Patch(tuple(change for change in patch.changes if language_of(change.file)))
        if is_source and (reason := refusal(self.index, (), code)):
            return Attempt(candidate, "refused", reason)
        if reason := self.rejected(patch):
            return Attempt(candidate, "known", reason)
        return None

    def keeps(self, job: Job, candidate: Candidate) -> Attempt:
        """`broke`, or else `unverified` with what the tests showed."""
        baseline = self.baseline(job)
        if not baseline.outcomes:
            why = "The project has no tests." if self._may_run else "This expert may run no tests."
            return Attempt(candidate, "unverified", evidence=why, run=baseline)
        job.report("verify", f"Testing: {candidate.summary}")
        attempt = self.verifier(baseline).proof.keeps(job, candidate)
        if attempt.verdict == "broke":
            return attempt
        count = len(baseline.passed)
        evidence = {0: "No test passed before.", 1: "The one test that passed still passes."}
        return replace(
            attempt, evidence=evidence.get(count, f"The {count} tests that passed still pass.")
        )
