"""An edit that negates an argument may only make up for a wrong sign in the function it calls."""

from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.shared.checks.concerns import Concern
from regreen_experts.symbols.versions import call_of, spelled, versions


class Offsets:
    def __init__(self, suspects: Sequence[Suspect], passing: Sequence[Patch]) -> None:
        self._scores = {own.symbol.short_name: own.score for own in reversed(suspects)}
        self._edited = {patch: set(_edited(patch)) for patch in passing}
        mendable = {name for names in self._edited.values() for name in names}
        self._offset = {patch: mendable.intersection(_negated_for(patch)) for patch in passing}

    def concerns(self, patch: Patch) -> Iterator[Concern]:
        for name in sorted(self._offset[patch]):
            yield Concern("offset", f"It may only make up for a wrong sign in `{name}`.")

    def gain(self, patch: Patch) -> float:
        """A function for which a caller can make up is as suspect as that caller."""
        callers = (own for own, names in self._offset.items() if names & self._edited[patch])
        score = self._score(patch)
        return max([score, *map(self._score, callers)]) / score if score else 1.0

    def _score(self, patch: Patch) -> float:
        return max((self._scores.get(name, 0.0) for name in self._edited[patch]), default=0.0)


def _edited(patch: Patch) -> Iterator[str]:
    return (name for own in patch.changes for name, _, _ in versions(own)[1].functions())


def _negated_for(patch: Patch) -> Iterator[str]:
    for change in patch.changes:
        old, new = (
            {(name, spelled(each)) for name, _, given in map(call_of, own.nodes) for each in given}
            for own in versions(change)
        )
        for name, argument in new - old:
            sign, _, value = argument.partition(" ")
            if sign in ("-", "!", "not") and (name, value) in old - new:
                yield name
