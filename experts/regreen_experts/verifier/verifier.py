"""From a candidate to its verdict, by one chain of checks whoever proposed it.

Its text may refuse it. Then the tests must prove it. What passes is `fixed` unless it undoes the
user's work, bends the source to a slip in the tests, or gives another reason for doubt.
"""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.causes.slips.switching_off import switched_off_at
from regreen_experts.causes.unfinished_change import carried_on
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Attempt, Candidate, Objection
from regreen_experts.operations.carrying import GUESS
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.verifier.behaviour import odd_behaviour
from regreen_experts.verifier.concerns import misgiving
from regreen_experts.verifier.intent.typos import SlipsInTests
from regreen_experts.verifier.intent.undoing import Undoing
from regreen_experts.verifier.observing import observe
from regreen_experts.verifier.proof import Proof
from regreen_experts.verifier.refusals import objections
from regreen_experts.verifier.rejected_fixes import like_rejected, why_rejected
from regreen_experts.verifier.slow_suite import SlowSuite
from regreen_experts.verifier.soundness import malformed

_MOST_TRACED = 5


class Verifier(Struct, dict=True):
    """For one thread at a time. Strategies reach it through an `AttemptLog`, which sees to that."""

    context: Context
    """If it has no coverage, the failing tests are traced when a check needs that."""
    slow: SlowSuite | None = None
    """With it, a verdict is provisional until `Proof.confirm` has given its own."""
    asked: str = ""
    """The words of a task. A value that they name is not merely the test's own."""
    _tested: dict[Patch, Attempt] = {}

    def verify(self, job: Job, candidate: Candidate) -> Attempt:
        job.check()
        context, patch = self.context, candidate.patch
        if reason := malformed(context.index, patch):
            return Attempt(candidate, "failed", reason)
        found = list(objections(context.index, context.failures, patch, self.asked))
        if reason := next((each.reason for each in found if each.refuses), ""):
            return Attempt(candidate, "refused", reason)
        if reason := why_rejected(context, patch):
            return Attempt(candidate, "known", reason)
        if self.slow and patch in self.slow.withdrawn:
            return replace(self.slow.withdrawn[patch], candidate=candidate)
        if patch not in self._tested:
            self._tested[patch] = Proof(context, self.slow).test(job, candidate)
        attempt = replace(self._tested[patch], candidate=candidate)
        if attempt.verdict != "fixed":
            return attempt
        is_exempt = candidate.accepted or candidate.doubt == GUESS
        if not is_exempt and (reason := self.undone(job, patch)):
            return replace(attempt, verdict="doubtful", reason=reason, reverts=True)
        if place := switched_off_at(job, context, patch):
            reason = (
                f"It alters the condition that {context.change.name} wrote at {place.file}:"
                f"{place.line}, and no test shows whether that mends the change or switches it off."
            )
            return replace(attempt, verdict="doubtful", reason=reason, reverts=True)
        if reason := next(filter(None, self._doubts(job, candidate, found)), ""):
            return replace(attempt, verdict="doubtful", reason=reason)
        return attempt

    def undone(self, job: Job, patch: Patch) -> str:
        """The change, newer than the failing assertion, that the patch goes against; or nothing."""
        if carried_on(self.context, patch):
            return ""
        return self._undoing.doubt(job, patch, lambda: self._traced(job).coverage)

    def mends(self, job: Job, patch: Patch) -> bool:
        """Whether it only corrects a slip within the change that made the tests fail."""
        return not self.undone(job, patch) and self._undoing.is_slip(patch)

    def _doubts(self, job: Job, candidate: Candidate, found: list[Objection]) -> Iterator[str]:
        """Of a patch that passed, with an empty string for each check that finds nothing."""
        context, patch = self.context, candidate.patch
        yield self._slips.bent_to(job, patch, context.since)
        yield from (each.reason for each in found)
        if why := like_rejected(job, context, [patch]).get(patch):
            yield f"It behaves like a fix that was rejected before: {why}"
        yield candidate.doubt
        yield misgiving(context.index, context.failures, patch)
        changed = changed_symbols(context.index, patch)
        if any(context.session.capabilities(symbol.file).comparer for symbol in changed):
            yield odd_behaviour(patch, *observe(job, self._traced(job), [patch]))

    def _traced(self, job: Job) -> Context:
        context = self.context
        if not context.coverage.failing:
            coverage = context.session.trace(job, context.failing_tests[:_MOST_TRACED], ())
            self.context = replace(context, coverage=coverage)
        return self.context

    @cached_property
    def _undoing(self) -> Undoing:
        return Undoing(self.context)

    @cached_property
    def _slips(self) -> SlipsInTests:
        return SlipsInTests(self.context)
