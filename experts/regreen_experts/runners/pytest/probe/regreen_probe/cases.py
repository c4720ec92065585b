"""Runs unittest's test cases one at a time, with the ids and outcomes that pytest gives them."""

from __future__ import annotations

import copy
import inspect
import sys
import unittest
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

from regreen_probe import databases
from regreen_probe.channel import plain
from regreen_probe.connections import open_connections, refusals
from regreen_probe.failures import describe
from regreen_probe.limits import Timeout, clock
from regreen_probe.messages import Failure, Frame, Outcome
from regreen_probe.places import project_file
from regreen_probe.reports import Reports


def flattened(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from flattened(test) if isinstance(test, Iterable) else [test]


def by_id(cases: Iterable[Any]) -> dict[str, Any]:
    seen: Counter[str] = Counter()
    items = {}
    for case in cases:
        if doctest := getattr(case, "_dt_test", None):
            path, name = doctest.filename, doctest.name
        else:
            path = getattr(sys.modules.get(type(case).__module__), "__file__", None)
            name = f"{type(case).__name__}::{getattr(case, '_testMethodName', 'runTest')}"
        test = plain(f"{project_file(path or '<>') or '.'}::{name}")
        seen[test] += 1
        items[test if seen[test] == 1 else f"{test}[{seen[test]}]"] = case
    return items


class _Result(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        # With this, a suite leaves its class and module set up for the next.
        self._testRunEntered = True
        self.begin("")

    def begin(self, test: str) -> None:
        self.test, self.phase = test, "setup"
        self.outcome: Outcome | None = None
        self.failure: Failure | None = None
        self.began, self.shared_seconds = clock(), 0.0
        refusals.clear()

    def fail(self, error: BaseException) -> None:
        if self.failure is None:
            self.outcome, self.failure = "failed", describe(self.test, error, self.phase)

    def _settle(self, outcome: Outcome) -> None:
        if self.failure is None:
            self.outcome = outcome

    def startTest(self, test: Any) -> None:
        self.phase, self.shared_seconds = "call", clock() - self.began

    def addSuccess(self, test: Any) -> None:
        self._settle("passed")

    def addError(self, test: Any, err: Any) -> None:
        self.fail(err[1])

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err is not None:
            self.fail(err[1])

    def addSkip(self, test: Any, reason: str) -> None:
        # A test goes on after it has skipped one of its subtests.
        self._settle("passed" if hasattr(test, "test_case") else "skipped")

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self._settle("skipped")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.fail(AssertionError("It is marked as an expected failure, and passed."))


class Cases:
    def __init__(self, prepare: Callable[[ExitStack], None] | None) -> None:
        """`prepare` sets up Django's databases, and leaves their undoing on the stack."""
        self._prepare = prepare
        self._prepared = ExitStack()
        self._result: Any = _Result()

    def function_of(self, case: Any) -> object:
        return getattr(type(case), getattr(case, "_testMethodName", ""), None)

    def set_up(self) -> None:
        if self._prepare:
            self._prepare(self._prepared)

    def needs_set_up(self, case: Any) -> bool:
        # A plain test case may use the database that is made for the others.
        return bool(getattr(case, "databases", True))

    def set_up_for_forks(self) -> None:
        if self._prepare and databases.are_in_memory():
            self._prepare(ExitStack())
            self._prepare = None

    def run(self, case: Any, *, keep: bool) -> tuple[Outcome | None, Failure | None]:
        self._run("", case, case if keep else None)
        return self._result.outcome, self._result.failure

    def run_briefly(self, case: Any) -> tuple[Outcome | None, Failure | None]:
        return self.run(case, keep=True)

    def tear_down(self) -> None:
        with suppress(Exception):
            self._leave(None)
        self._prepared.close()

    def report(self, reports: Reports, chosen: list[tuple[str, Any]]) -> None:
        result = self._result
        try:
            for (test, case), (_, following) in zip(chosen, [*chosen[1:], ("", None)]):
                try:
                    with reports.timed(test):
                        self._run(test, case, following)
                except (Timeout, SystemExit) as error:
                    # unittest catches these only in the test itself.
                    result.fail(error)
                if result.failure is not None:
                    result.failure["place"] = self.place_of(case)
                reports.result(result.outcome or "skipped", result.failure, result.shared_seconds)
        finally:
            self.tear_down()
        reports.finish()

    def _run(self, test: str, case: Any, following: Any) -> None:
        result = self._result
        result.begin(test)
        # A copy keeps one run's attributes from the next, and a doctest empties its namespace.
        case = copy.copy(case)
        if hasattr(case, "_dt_test"):
            case._dt_test = copy.copy(case._dt_test)
            case._dt_test.globs = dict(case._dt_test.globs)
        unittest.TestSuite([case]).run(result)
        open_connections()
        # A set-up that failed is tried again, so that each of its tests gets the error.
        is_set_up = result.phase == "call"
        result.phase = "teardown"
        self._leave(following if is_set_up else None)

    def _leave(self, following: Any) -> None:
        """Tear down what the following test does not share, while errors still count for this."""
        result, suite = self._result, unittest.TestSuite()
        previous = result._previousTestClass
        if previous is None or previous is type(following):
            return
        if following is not None and type(following).__module__ == previous.__module__:
            suite._tearDownPreviousClass(None, result)  # type: ignore[attr-defined]
            result._previousTestClass = type("Left", (), {"__module__": previous.__module__})
            return
        result._testRunEntered = False
        try:
            suite.run(result)
        finally:
            result._testRunEntered, result._previousTestClass = True, None
            result._moduleSetUpFailed = False

    def place_of(self, case: Any) -> Frame | None:
        function: Any = self.function_of(case)
        code = getattr(function and inspect.unwrap(function), "__code__", None)
        file = code and project_file(code.co_filename)
        if not (code and file):
            return None
        return {"file": file, "line": code.co_firstlineno, "function": ""}
