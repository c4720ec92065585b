"""Tries a patch on the tests that the suite leaves out, such as those behind a build tag.

Nobody asked for them, and they may be meant for a real database. So they run only where they can
reach nothing real, with the patch and without it.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.words import listed
from regreen_experts.evidence.results import Run, file_of, function_id, is_within
from regreen_experts.runners.session import SLOW_SECONDS
from regreen_experts.runners.tools.tool import Tool
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.symbols.ids import test_id

Confined = Callable[[Job, Sequence[str], Patch], Run]


class LeftOutTests:
    def __init__(self, tool: Tool, index: SymbolIndex, owns: Callable[[str], bool]) -> None:
        self._tool = tool
        self._index = index.only(tool.family)
        self._owns = owns
        self._named: set[str] = set()
        self._unasked: set[str] = set()

    def note(self, tests: Sequence[str]) -> bool:
        """Take in a choice of tests. Gives whether it holds one that the user has not named."""
        meant = {own for test in tests for own in self._meant_by(test)}
        if not meant.isdisjoint(self._unasked):
            return True
        self._named |= meant
        return False

    def _meant_by(self, test: str) -> list[str]:
        """A file stands for its left-out tests only if it has no others."""
        if test != file_of(test):
            return [function_id(test)]
        left_out = self._tool.left_out(self._index, test)
        count = len(self._index.outline(test).tests)
        return list(map(test_id, left_out)) if len(left_out) == count else []

    def added_to(self, suite: Run, job: Job, patch: Patch, run: Confined | None) -> Run:
        """The suite's run, with those that the patch breaks, and a gap for those that it may."""
        ran = set(map(function_id, suite.outcomes))
        if not (tests := {test: own for test, own in self._all().items() if test not in ran}):
            return suite
        users = _users(self._index, changed_symbols(self._index, patch))
        files = {*(user.file for user in users), *(change.file for change in patch.changes)}
        # Names don't show every call, such as one of an operator, so their neighbours run too.
        parts = set(map(self._tool.part_of, files))
        near = [test for test in tests if self._tool.part_of(file_of(test)) in parts]
        changed = [*(change.file for change in patch.changes), *patch.removed]
        using = {f for f in set(map(file_of, near)) if self._tool.may_use(self._index, f, changed)}
        near = [test for test in near if file_of(test) in using]
        self._unasked.update(near)
        after = _within_time(job, near, patch, run)
        failed = [test for test in near if _has_failed(after, test)]
        before = _within_time(job, failed, Patch(), run)
        broken = [
            failure
            for failure in after.failures
            if any(is_within(test, failure.test) for test in before.passed)
        ]
        unproved = [
            test
            for test in near
            if tests[test] in users and (test in failed or not _has_ended(after, test))
        ]
        return replace(
            suite,
            outcomes=suite.outcomes | {failure.test: "failed" for failure in broken},
            failures=(*suite.failures, *broken),
            gaps=(*suite.gaps, self._gap(unproved)) if unproved else suite.gaps,
        )

    def _all(self) -> dict[str, Symbol]:
        index = self._index
        files = (file for file in index.files if self._owns(file))
        symbols = (own for file in files for own in self._tool.left_out(index, file))
        tests = {test_id(symbol): symbol for symbol in symbols}
        return {test: symbol for test, symbol in tests.items() if test not in self._named}

    def _gap(self, tests: list[str]) -> str:
        return (
            f"{listed(tests)} may use the changed code, but the suite leaves"
            f" {'them' if tests[1:] else 'it'} out, and Regreen got no pass without reaching a"
            " service or writing outside the copy."
        )


def _within_time(job: Job, tests: list[str], patch: Patch, run: Confined | None) -> Run:
    if tests and run:
        with job.detached() as own, suppress(Cancelled, RegreenError):
            timer = threading.Timer(SLOW_SECONDS, own.cancel)
            timer.start()
            try:
                return run(own, tests, patch)
            finally:
                timer.cancel()
    job.check()
    return Run({}, complete=False)


def _has_failed(run: Run, test: str) -> bool:
    return any(is_within(test, own.test) or is_within(own.test, test) for own in run.failures)


def _has_ended(run: Run, test: str) -> bool:
    """In a complete run, one without a result is for another platform."""
    return run.complete or bool(run.outcomes_of(test))


def _users(index: SymbolIndex, changed: list[Symbol]) -> set[Symbol]:
    """These symbols, and those that name one of them, however indirectly."""
    naming = defaultdict(set)
    for file in index.files if changed else ():
        for reference in index.references(file):
            if symbol := index.outline(file).at(reference.line):
                naming[reference.name].add(symbol)
    users, waiting = set(changed), list(changed)
    while waiting:
        more = naming.pop(waiting.pop().short_name, set()) - users
        users |= more
        waiting += more
    return users
