"""What `regreen watch` knows of the tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from regreen import api

# A line of the user's edit is not what broke such a test.
_NOT_THE_EDIT = ("flaky", "order", "clock", "environment")


class Board:
    def __init__(self, masked: Callable[[str], str]) -> None:
        self.masked = masked
        """Everything that comes from the code or the tests passes through it to be shown."""
        self.failures: dict[str, api.Failure] = {}
        self.warnings: list[str] = []
        self.doing = ""
        """Empty at rest."""
        self.note = ""
        """What came of the last key."""
        self._outcomes: dict[str, str] = {}
        self._chosen = ""
        self.begin(None, [])

    def begin(self, codebase: api.Codebase | None, changed: list[str]) -> None:
        """Drop all that was said of the last snapshot, but for which tests failed."""
        self.codebase, self.changed = codebase, changed
        self.stale = set(self.failures)
        """The failures that have not been seen in this snapshot."""
        self.causes: dict[str, api.Cause] = {}
        self.suspects: dict[str, api.Suspect] = {}
        self.values: dict[str, api.Shown] = {}
        self._broke: dict[str, api.Broke] = {}
        self.prepared: api.Repair | None = None
        self.gaps: list[str] = []
        self.error = ""
        self.is_whole = False
        """Whether every test has run on this snapshot."""

    def take(self, news: api.News) -> None:
        match news:
            case api.Tested():
                self._take_results(news)
            case api.Shown():
                self.values[news.test] = news
            case api.Broke():
                self._broke.update(dict.fromkeys(news.tests, news))
            case api.Located(location):
                for failure in location.failures:
                    self.causes.pop(failure.test, None)
                self.causes.update((test, own) for own in location.causes for test in own.tests)
                groups = (group for group in location.groups if group.suspects)
                self.suspects.update((f.test, g.suspects[0]) for g in groups for f in g.failures)
            case api.Prepared():
                self.prepared = news.repair

    def _take_results(self, tested: api.Tested) -> None:
        run = tested.run
        for test in tested.outdates(self._outcomes if tested.whole else self.failures):
            self._outcomes.pop(test, None)
        self._outcomes.update(run.outcomes)
        self._outcomes.update((failure.test, "failed") for failure in run.failures)
        failures = self.failures | {failure.test: failure for failure in run.failures}
        failing = (own for own in failures.values() if self._outcomes.get(own.test) == "failed")
        self.failures = {own.test: own for own in sorted(failing, key=_position)}
        self.stale = self.stale.intersection(self.failures).difference(run.outcomes)
        if "." in tested.whole:
            self.is_whole = True
            down = sorted(set(run.unreachable.values()))
            self.gaps = [*run.all_gaps, *(f"Some tests could not reach {own}." for own in down)]

    @property
    def counts(self) -> Counter[str]:
        return Counter(self._outcomes.values())

    def broke(self, test: str) -> api.Broke | None:
        cause = self.causes.get(test)
        return None if cause and cause.name in _NOT_THE_EDIT else self._broke.get(test)

    @property
    def chosen(self) -> api.Failure | None:
        """The failure on show. Until the user chooses, it is one that the edit has broken."""
        if self._chosen in self.failures:
            return self.failures[self._chosen]
        tests = sorted(self.failures, key=lambda t: (t in self.stale, not self.broke(t)))
        return self.failures[tests[0]] if tests else None

    @property
    def number(self) -> int:
        """Of the failure on show, from 1."""
        chosen = self.chosen
        return next((at for at, own in enumerate(self.failures.values(), 1) if own is chosen), 0)

    def move(self, step: int) -> None:
        if tests := list(self.failures):
            self._chosen = tests[(self.number - 1 + step) % len(tests)]

    def answer_to(self, test: str) -> api.Repair | None:
        repair = self.prepared
        return repair if repair and test in repair.fixed_tests else None

    def like_chosen(self) -> list[str]:
        """The tests that a key acts on: the one on show, and those that share its cause."""
        if (chosen := self.chosen) is None:
            return []
        cause = self.causes.get(chosen.test)
        return [test for test in self.failures if self.causes.get(test) is cause]


def _position(failure: api.Failure) -> tuple[str, int]:
    return api.file_of(failure.test), failure.place.line if failure.place else 0
