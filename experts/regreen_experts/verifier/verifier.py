"""From a candidate to its verdict, by one chain of checks whoever proposed it.

Its text may refuse it. Then the tests must prove it. What passes is `fixed` unless it undoes the
user's work, bends the source to a slip in the tests, or gives another reason for doubt.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Attempt, Candidate, Objection
from regreen_experts.evidence.results import Coverage, Failure, Run
from regreen_experts.runners.session import Session
from regreen_experts.symbols import SymbolIndex, family_of
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.vcs.history import History
from regreen_experts.verifier.behaviour import misconduct
from regreen_experts.verifier.concerns import misgiving
from regreen_experts.verifier.intent.typos import SlipsInTests
from regreen_experts.verifier.intent.undoing import Undoing
from regreen_experts.verifier.observing import observe
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.refusals import objections
from regreen_experts.verifier.rejected_fixes import RejectedFixMatcher
from regreen_experts.verifier.soundness import malformed
from regreen_experts.verifier.stages import Stages

_MOST_TRACED = 5


class Verifier(Struct, dict=True):
    session: Session
    index: SymbolIndex
    history: History
    baseline: Run
    """The whole suite, without any patch. With `stages`, it may be only a part."""
    failures: Sequence[Failure]
    rejected: Callable[[Patch], str] = lambda patch: ""
    """Why a patch was rejected before on this same code, if it was."""
    twins: RejectedFixMatcher | None = None
    stages: Stages | None = None
    """For a slow suite. A verdict is then provisional until `Proof.confirm` has given its own."""
    coverage: Coverage | None = None
    """If it is not given, the failing tests are traced when a check needs that."""
    last_green: str = ""
    """The commit at which the failing tests last passed, if that is known."""
    asked: str = ""
    """The words of a task. A value that they name is not merely the test's own."""
    _tested: dict[Patch, Attempt] = {}
    _turn: threading.Lock = field(default_factory=threading.Lock)

    @property
    def proof(self) -> Proof:
        return Proof(self.session, self.index, self.baseline, self.failures, self.stages)

    def verify(self, job: Job, candidate: Candidate) -> Attempt:
        # Two runs of a suite at once may fight over a port or a file, and blame the patches.
        with self._turn:
            job.check()
            return self._judge(job, candidate)

    def undoes(self, job: Job, patch: Patch) -> bool:
        """For a strategy that wants to know before it offers the patch."""
        with self._turn:
            return bool(self._undone(job, patch))

    def mends(self, job: Job, patch: Patch) -> bool:
        """Whether it only corrects a slip within the change that made the tests fail."""
        with self._turn:
            return not self._undone(job, patch) and self._undoing.is_slip(patch)

    def _judge(self, job: Job, candidate: Candidate) -> Attempt:
        patch = candidate.patch
        if reason := malformed(self.index, patch):
            return Attempt(candidate, "failed", reason)
        found = list(objections(self.index, self.failures, patch, self.asked))
        if reason := next((each.reason for each in found if each.refuses), ""):
            return Attempt(candidate, "refused", reason)
        if reason := self.rejected(patch):
            return Attempt(candidate, "known", reason)
        if self.stages and patch in self.stages.withdrawn:
            return replace(self.stages.withdrawn[patch], candidate=candidate)
        if patch not in self._tested:
            self._tested[patch] = self.proof.test(job, candidate)
        attempt = replace(self._tested[patch], candidate=candidate)
        if attempt.verdict != "fixed":
            return attempt
        if not candidate.accepted and (reason := self._undone(job, patch)):
            return replace(attempt, verdict="doubtful", reason=reason, reverts=True)
        if reason := next(filter(None, self._doubts(job, candidate, found)), ""):
            return replace(attempt, verdict="doubtful", reason=reason)
        return attempt

    def _undone(self, job: Job, patch: Patch) -> str:
        return self._undoing.doubt(job, patch, lambda: self._traced(job))

    def _doubts(self, job: Job, candidate: Candidate, found: list[Objection]) -> Iterator[str]:
        """Of a patch that passed, with an empty string for each check that finds nothing."""
        patch = candidate.patch
        yield self._slips.bent_to(job, patch, self.last_green)
        yield from (each.reason for each in found)
        if self.twins and (why := self.twins.among(job, [patch]).get(patch)):
            yield f"It behaves like a fix that was rejected before: {why}"
        yield candidate.doubt
        yield misgiving(self.index, self.failures, patch)
        # Only Python's runner can call a function on inputs of our choosing.
        if any(family_of(each.file) == "python" for each in changed_symbols(self.index, patch)):
            coverage = self._traced(job)
            (conduct,) = observe(job, self.session, self.index, self.failures, coverage, [patch])
            yield misconduct(patch, conduct)

    def _traced(self, job: Job) -> Coverage:
        if self.coverage is None:
            failing = [failure.test for failure in self.failures[:_MOST_TRACED]]
            self.coverage = self.session.trace(job, failing, ())
        return self.coverage

    @cached_property
    def _undoing(self) -> Undoing:
        return Undoing(self.session, self.index, self.history, self.failures)

    @cached_property
    def _slips(self) -> SlipsInTests:
        return SlipsInTests(self.session, self.index, self.history, self.failures)
