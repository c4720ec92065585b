"""Finds the patches that only say in other words what the user has rejected."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Coverage, Failure
from regreen_experts.runners.session import Session
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.observing import ObservedBehaviour, observe


class RejectedFixMatcher(Struct, frozen=True):
    session: Session
    index: SymbolIndex
    failures: Sequence[Failure]
    coverage: Coverage
    vetoes: Mapping[Patch, str]
    """What a person rejected on this same code, and why."""

    def among(self, job: Job, patches: Sequence[Patch]) -> dict[Patch, str]:
        """Those that behave like a rejected fix, each with the reason that was given for it."""
        if not (self.vetoes and patches):
            return {}
        conducts = observe(
            job, self.session, self.index, self.failures, self.coverage, [*self.vetoes, *patches]
        )
        # Calls that show no change at all can't vouch that two edits are the same.
        reasons = {
            _results(conduct): reason
            for conduct, reason in zip(conducts, self.vetoes.values(), strict=False)
            if any(observation.changed for observation in conduct.seen)
        }
        own = zip(patches, map(_results, conducts[len(self.vetoes) :]), strict=True)
        return {patch: reasons[results] for patch, results in own if results in reasons}


def _results(conduct: ObservedBehaviour) -> tuple[int, ...]:
    return tuple(observation.after.digest for observation in conduct.seen)
