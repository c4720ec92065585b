"""The tests of one project that are known to fail. Of two results, that of the newer code wins."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from regreen.api import Basis, KnownResults, Result, Run, file_of, function_id, is_within
from regreen.lsp.failing import Failing
from regreen.lsp.known_cause import Moment
from regreen.lsp.view import View


class Failures:
    """Changed on the loop only. A copy of it goes to the background as a list."""

    def __init__(self) -> None:
        self._known: dict[str, Failing] = {}
        self._passed: dict[str, Result] = {}
        """Those that were marked, or that the terminal lists."""
        self._terminal = KnownResults()

    def __iter__(self) -> Iterator[Failing]:
        return iter(self._known.values())

    def __len__(self) -> int:
        return len(self._known)

    def get(self, test: str) -> Failing | None:
        return self._known.get(test)

    def to_run(self, view: View) -> list[str]:
        """Forget the tests that are gone, and name the rest without parameters, which change."""
        self._known = {test: own for test, own in self._known.items() if own.where(view)}
        return list(dict.fromkeys(map(function_id, self._known)))

    def add(self, found: Iterable[Failing]) -> None:
        for each in found:
            if not self._knows_better(each.test, each.basis):
                self._passed.pop(each.test, None)
                self._known[each.test] = each

    def passed(self, tests: Iterable[str], basis: Basis) -> list[Failing]:
        """Gives those that were failing."""
        tests = [test for test in tests if not self._knows_better(test, basis)]
        self._passed.update(dict.fromkeys(tests, Result(basis)))
        return [self._known.pop(test) for test in tests if test in self._known]

    def _knows_better(self, test: str, basis: Basis) -> bool:
        own = self._known.get(test) or self._passed.get(test)
        return own is not None and own.basis.when > basis.when

    def ran(self, moment: Moment, run: Run, whole: Sequence[str], found: list[Failing]) -> bool:
        """Take in our own results. `whole` holds no others. True if a mark may change."""
        found = [
            each.after(old, moment.view) if (old := self._known.get(each.test)) else each
            for each in found
        ]
        failed = {each.test for each in found}
        broken = [each.test for each in found if each.failure and each.failure.phase == "collect"]
        files = set(map(file_of, run.outcomes))

        def has_run(test: str) -> bool:
            if test in run.outcomes or any(is_within(test, one) for one in (*whole, *broken)):
                return True
            # A file or folder that could not be collected now has been.
            return "::" not in test and any(is_within(file, test) for file in files)

        earlier = (self._known.keys() | self._passed.keys()) - failed
        tests = [test for test in earlier if has_run(test)]
        healed = self.passed(tests, moment.basis)
        if gone := [test for test in tests if "[" in test and test not in run.outcomes]:
            functions = set(map(function_id, run.outcomes))
            for test in gone:
                if function_id(test) in functions and test in self._passed:
                    self._passed[test] = replace(self._passed[test], is_gone=True)
        self._passed = {
            test: own
            for test, own in self._passed.items()
            if test in self._terminal.listed or own.basis.when >= moment.basis.when
        }
        self.add(found)
        return bool(healed or found)

    def amend(self, tests: Iterable[str], basis: Basis, by: Callable[[Failing], Failing]) -> None:
        """Add what was found out about these tests, if they still fail as they did then."""
        for test in tests:
            if test in self._known and not self._knows_better(test, basis):
                self._known[test] = by(self._known[test])

    def explained(self, found: Iterable[Failing]) -> None:
        """Take in causes, with the tests that were not yet known to fail."""
        self.add(replace(self._known.get(each.test, each), cause=each.cause) for each in found)

    def results(self) -> KnownResults:
        failed = {test: Result(own.basis, True, own.failure) for test, own in self._known.items()}
        return replace(self._terminal, tests=self._passed | failed)

    def take(self, results: KnownResults, failing: Iterable[Failing]) -> None:
        """Take in those of a terminal, or of the server's last life."""
        self._terminal = replace(results, tests={})
        for test, own in results.tests.items():
            if not own.failed and not self._knows_better(test, own.basis):
                self._known.pop(test, None)
                self._passed[test] = own
        self.add(failing)


def is_among(test: str, asked: Sequence[str]) -> bool:
    return not asked or any(is_within(test, one) for one in asked)
