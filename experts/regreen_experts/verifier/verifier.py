"""From a candidate to its verdict."""

import threading
from collections.abc import Callable, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from regreen_experts.history import History
from regreen_experts.job import Job
from regreen_experts.patch import Patch
from regreen_experts.runners.results import Failure, Run
from regreen_experts.runners.session import Session
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.attempt import Attempt, Candidate
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.refusals import refusal
from regreen_experts.verifier.reverts import reverted
from regreen_experts.verifier.soundness import malformed
from regreen_experts.verifier.stages import Stages
from regreen_experts.verifier.twins import Twins


class Verifier(Struct):
    session: Session
    index: SymbolIndex
    history: History
    baseline: Run
    """The whole suite, without any patch. With `stages`, it may be only a part."""
    failures: Sequence[Failure]
    rejected: Callable[[Patch], str] = lambda patch: ""
    """Why a patch was rejected before on this same code, if it was."""
    twins: Twins | None = None
    stages: Stages | None = None
    """For a slow suite. A verdict is then provisional until `Proof.confirm` has given its own."""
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

    def _judge(self, job: Job, candidate: Candidate) -> Attempt:
        patch = candidate.patch
        if reason := malformed(self.index, patch):
            return Attempt(candidate, "failed", reason)
        if reason := refusal(self.index, self.failures, patch):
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
        if not candidate.accepted and (reason := self._reverted(job, patch)):
            return replace(attempt, verdict="doubtful", reason=reason, reverts=True)
        if self.twins and (why := self.twins.among(job, [patch]).get(patch)):
            reason = f"It behaves like a fix that was rejected before: {why}"
            return replace(attempt, verdict="doubtful", reason=reason)
        if candidate.doubt:
            return replace(attempt, verdict="doubtful", reason=candidate.doubt)
        return attempt

    def _reverted(self, job: Job, patch: Patch) -> str:
        targets = [failure.test for failure in self.failures]

        def cures(undoing: Patch) -> bool:
            return all(map(self.session.run(job, targets, undoing).proves, targets))

        return reverted(self.index, self.history, patch, cures)
