"""What earlier runs have shown of the tests."""

import math
from collections.abc import Iterable, Mapping

from regreen_experts.evidence.results import Outcome, Run


class Record:
    def __init__(self) -> None:
        self.red: set[str] = set()
        self.hung: set[str] = set()
        self.cold_only: set[str] = set()
        """Those that have ended otherwise in a warm process than in the whole suite."""
        self.unlearned: dict[str, None] = {}
        """The tests and files about which the map may be wrong."""
        self.places: dict[str, int] = {}
        """The order of the last whole run."""

    @property
    def is_slow(self) -> bool:
        """Or else not yet known to be quick."""
        return not self.places

    def take(self, whole: Run, warm: Mapping[str, Outcome]) -> bool:
        """Compare two runs of one snapshot. True if the whole run has all the suite's tests."""
        self.red = {failure.test for failure in whole.failures}
        self.hung = {failure.test for failure in whole.failures if failure.hung}
        self.unlearned.update(dict.fromkeys(self.red))
        for test, outcome in warm.items():
            if (whole.outcomes.get(test, outcome) == "failed") != (outcome == "failed"):
                self.cold_only.add(test)
        has_all = whole.complete and all(own.phase != "collect" for own in whole.failures)
        if has_all or len(whole.outcomes) > len(self.places):
            self.places = {test: place for place, test in enumerate(whole.outcomes)}
        return has_all

    def in_order(self, tests: Iterable[str], collected: Mapping[str, int]) -> list[str]:
        """A test may fail after one that always comes later, such as one that empties tables."""
        return sorted(tests, key=lambda test: (self.places.get(test, math.inf), collected[test]))
