"""Adds what a tool reports up to a `Run`."""

import posixpath
from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.evidence.results import (
    Failure,
    Frame,
    Outcome,
    Run,
    file_of,
    function_id,
    is_within,
)
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.ids import test_symbol

COMPILE_ERROR = "CompileError"
_MOST_CHARACTERS = 6000


class FailureReason(Struct, frozen=True):
    """Why a test failed."""

    exception: str
    message: str
    frames: tuple[Frame, ...] = ()


def is_selected(test: str, selector: str) -> bool:
    """As `is_within`, and a Go subtest is also within the one above it."""
    return is_within(test, selector) or (
        selector.endswith("]") and test.startswith(selector[:-1] + "/")
    )


class Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.reasons: dict[str, FailureReason] = {}
        self.untested_errors: list[str] = []
        """What the compiler said of packages that have no tests."""
        self.gaps: list[str] = []
        self.gaps_if_green: list[str] = []
        """Reasons for which the project's own command may fail although these tests pass."""
        self._durations: dict[str, float] = {}
        self._around: dict[str, FailureReason] = {}
        self._unbuilt: list[tuple[Sequence[str], FailureReason]] = []

    def __len__(self) -> int:
        return len(self.outcomes) + len(self._around) + len(self._unbuilt)

    @property
    def has_failures(self) -> bool:
        return bool(self.reasons or self._around or self._unbuilt)

    @property
    def slowest(self) -> float:
        return max(self._durations.values(), default=0.0)

    def add(self, test: str, end: Outcome | FailureReason, seconds: float = 0.0) -> None:
        """Of two results under one id, a failure counts, and then a pass."""
        if isinstance(end, FailureReason):
            self.reasons.setdefault(test, end)
            self.outcomes[test] = "failed"
        elif self.outcomes.get(test, "skipped") == "skipped":
            self.outcomes[test] = end
        self._durations[test] = max(seconds, self._durations.get(test, 0.0))

    def add_around(self, container: str, reason: FailureReason) -> None:
        """A failure that belongs to a folder, file, suite or parent, and to none of its tests."""
        self._around.setdefault(container, reason)

    def add_unbuilt(self, files: Sequence[str], message: str, place: Frame | None) -> None:
        """The tests in these files can't run, because the code does not compile."""
        self.add_unloaded(files, FailureReason(COMPILE_ERROR, message, (place,) if place else ()))

    def add_unloaded(self, files: Sequence[str], reason: FailureReason) -> None:
        """One error keeps the tests in all these files from running."""
        self._unbuilt.append((files, reason))

    def has_unbuilt(self, tests: Sequence[str]) -> bool:
        return any(file_of(test) in files for files, _ in self._unbuilt for test in tests)

    def has_run(self, test: str) -> bool:
        """As `has`, but a test that was only skipped has not."""
        ends = (end for own, end in self.outcomes.items() if is_selected(own, test))
        return any(end != "skipped" for end in ends) or self._is_kept_from_running(test)

    def has(self, test: str) -> bool:
        is_known = any(is_selected(own, test) for own in self.outcomes)
        return is_known or self._is_kept_from_running(test)

    def _is_kept_from_running(self, test: str) -> bool:
        is_inside = any(is_selected(test, container) for container in self._around)
        return is_inside or self.has_unbuilt([test])

    def run(self, index: SymbolIndex, tests: Sequence[str], copy: str, complete: bool) -> Run:
        """The results for these tests, or for all."""
        outcomes = self._selected(tests)
        failures = {
            test: _failure(index, test, self.reasons[test], copy)
            for test in outcomes
            if test in self.reasons
        }
        for container, reason in self._around.items():
            is_near = (is_selected(t, container) or is_selected(container, t) for t in tests)
            if tests and not any(is_near):
                continue
            # As a failed teardown in pytest, it counts against the last test that it was around.
            passed = [t for t, end in outcomes.items() if end == "passed"]
            test = next((t for t in reversed(passed) if is_selected(t, container)), container)
            if test != container or not any(is_selected(t, container) for t in failures):
                failures[test] = _failure(index, test, reason, copy)
        for files, reason in self._unbuilt:
            named = set(map(file_of, tests))
            if own := [file for file in files if not tests or file in named]:
                test = posixpath.commonpath(own) or "."
                failures.setdefault(test, _failure(index, test, reason, copy))
        outcomes |= dict.fromkeys(failures, "failed")
        durations = {test: self._durations.get(test, 0.0) for test in outcomes}
        errors = tuple(dict.fromkeys(self.untested_errors))
        gaps = () if tests else (*self.gaps, *self.gaps_if_green * (not failures))
        return Run(
            outcomes,
            (*failures.values(),),
            durations,
            complete=complete,
            gaps=tuple(dict.fromkeys(gaps)),
            unbuilt=errors,
        )

    def _selected(self, tests: Sequence[str]) -> dict[str, Outcome]:
        if not tests:
            return dict(self.outcomes)
        exact = {test for test in tests if test in self.outcomes}
        wide = [test for test in tests if test not in exact]
        # A case with a new name at each run is proved by the other cases, not by their absence.
        gone = {
            function_id(test)
            for test in wide
            if test != function_id(test) and not any(is_selected(t, test) for t in self.outcomes)
        }
        functions = {test for test in exact if test == function_id(test)}
        return {
            test: end
            for test, end in self.outcomes.items()
            if test in exact
            or function_id(test) in functions
            or any(is_selected(test, selector) for selector in wide)
            or (function_id(test) in gone and (test not in gone or end == "failed"))
        }


def _failure(index: SymbolIndex, test: str, reason: FailureReason, copy: str) -> Failure:
    message = reason.message.replace(copy, str(index.sources.root)).strip()[:_MOST_CHARACTERS]
    if test == file_of(test):
        place = reason.frames[-1] if reason.frames else None
        place = place if reason.exception == COMPILE_ERROR else None
        return Failure(test, reason.exception, message, reason.frames, "collect", place)
    symbol = test_symbol(index, test)
    place = Frame(symbol.file, symbol.name_line, symbol.short_name) if symbol else None
    return Failure(test, reason.exception, message, reason.frames, "call", place)
