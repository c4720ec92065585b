"""What every task's candidate must do: be sound, and keep the tests that passed passing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.evidence.results import Failure, Run
from regreen_experts.runners.session import Runner
from regreen_experts.symbols import is_test_code, language_of
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.refusals import refusal
from regreen_experts.verifier.rejected_fixes import why_rejected
from regreen_experts.verifier.soundness import malformed, unsound
from regreen_experts.verifier.verifier import Verifier


class TaskVerifier:
    def __init__(self, runner: Runner, context: Context, may_run: bool) -> None:
        """The suite is first run when a check needs it, and never without `may_run`."""
        self.context = context
        self._runner = runner
        self._may_run = may_run
        self._baseline = None if may_run else Run({})

    def baseline(self, job: Job) -> Run:
        if self._baseline is None:
            job.report("test", "Running the tests")
            try:
                self._baseline = self.context.session.run(job)
            except RegreenError:
                # A project with no tests needs no pytest.
                if any(map(is_test_code, self.context.index.files)):
                    raise
                self._baseline = Run({})
        return self._baseline

    def as_repair(
        self, job: Job, candidate: Candidate, failures: Sequence[Failure], asked: str
    ) -> Attempt:
        """The verdict on a candidate that is to make failing tests pass."""
        context = replace(self.context.about(failures), baseline=self.baseline(job))
        return Verifier(context, asked=asked).verify(job, candidate)

    @contextmanager
    def after(self, patch: Patch) -> Iterator[Context]:
        """The patched project, with a session to trace or mutate it in."""
        index = self.context.index.over(patch.laid_over(self.context.index.sources))
        with self._runner.open(index) as session:
            yield Context(index, session)

    def flaw(self, candidate: Candidate, *, is_source: bool = True) -> Attempt | None:
        """The verdict, if it needs no test run."""
        patch = candidate.patch
        reason = malformed(self.context.index, patch)
        if reason := reason or next(filter(None, map(unsound, patch.changes)), ""):
            return Attempt(candidate, "failed", reason)
        code = Patch(tuple(change for change in patch.changes if language_of(change.file)))
        if is_source and (reason := refusal(self.context.index, (), code)):
            return Attempt(candidate, "refused", reason)
        if reason := why_rejected(self.context, patch):
            return Attempt(candidate, "known", reason)
        return None

    def keeps(self, job: Job, candidate: Candidate) -> Attempt:
        """`broke`, or else `unverified` with what the tests showed."""
        baseline = self.baseline(job)
        if not baseline.outcomes:
            why = "The project has no tests." if self._may_run else "This expert may run no tests."
            return Attempt(candidate, "unverified", evidence=why, run=baseline)
        job.report("verify", f"Testing: {candidate.summary}")
        attempt = Proof(replace(self.context, baseline=baseline)).keeps(job, candidate)
        if attempt.verdict == "broke":
            return attempt
        count = len(baseline.passed)
        evidence = {0: "No test passed before.", 1: "The one test that passed still passes."}
        return replace(
            attempt, evidence=evidence.get(count, f"The {count} tests that passed still pass.")
        )
