"""Follows each test from the run in which it fails to the one in which it passes."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from regreen_experts.core.words import first_line, listed
from regreen_experts.evidence.results import Failure, Run, file_of, function_id
from regreen_experts.learning.note_importer import NoteImporter
from regreen_experts.learning.own_fixes.judging import OwnFix
from regreen_experts.learning.own_fixes.state import (
    Red,
    State,
    Try,
    digest,
    is_support,
    opened,
    read,
)
from regreen_experts.notes.failures import symptoms_of
from regreen_experts.notes.fingerprints import fingerprint
from regreen_experts.symbols import SymbolIndex, is_test_code
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.vcs.git import Git
from regreen_memory import Note, Symptom
from regreen_memory.masking import Gate

UNSEEN = "Failed"
"""The exception of a failure in a terminal, of which only the test's name is known."""

_LONGEST = 7 * 86_400
_MOST_REDS = 50
_MOST_TRIES = 8
_SLIPS = ("SyntaxError", "IndentationError", "NameError", "ReferenceError")


def saw_tests(importer: NoteImporter, folder: Path, run: Run) -> None:
    with opened(folder) as state:
        importer.take(
            "your own fix", _Watch(state, importer.index, run, importer.memory.gate()).notes()
        )


def saw_last_failed(importer: NoteImporter, folder: Path, failing: list[str], when: float) -> None:
    """Take in a list of all failing tests, written at `when`. A file saved since was not tested."""
    index, gate = importer.index, importer.memory.gate()
    failing = [_masked_id(test, gate) for test in failing]
    with opened(folder) as state:
        known = {test for red in state.reds.values() for test in red.failing}
        # Only what has changed in the list has surely been run.
        gone = [t for t in state.listed - set(failing) if t in known and test_symbol(index, t)]
        new = [test for test in failing if test not in state.listed]
        state.listed = set(failing)
        paths = (index.sources.root / file for file in index.files)
        if not (gone or new) or any(path.lstat().st_mtime > when for path in paths):
            return
        run = Run(
            {**dict.fromkeys(gone, "passed"), **dict.fromkeys(new, "failed")},
            tuple(Failure(test, UNSEEN, "It failed in a terminal.") for test in new),
        )
        importer.take("your own fix", _Watch(state, index, run, gate).notes())


def saw_applied(folder: Path, tests: Iterable[str]) -> None:
    """Regreen's own fix for these tests has its own note."""
    with opened(folder) as state:
        for test in state.reds.keys() & set(map(function_id, tests)):
            state.reds[test] = replace(state.reds[test], by_regreen=True)


class _Watch:
    """One run's effect on the state."""

    def __init__(self, state: State, index: SymbolIndex, run: Run, gate: Gate) -> None:
        outcomes = {_masked_id(test, gate): outcome for test, outcome in run.outcomes.items()}
        failures = tuple(
            replace(each, test=_masked_id(each.test, gate), message=gate.masked(each.message))
            for each in run.failures
        )
        run = replace(run, outcomes=outcomes, failures=failures)
        self._state, self._index, self._run, self._gate = state, index, run, gate
        self._git = Git(index.sources.root)
        self._setting = cache(self._setting_of)
        self._failing: dict[str, list[Failure]] = defaultdict(list)
        for failure in run.failures:
            if failure.phase != "collect":
                self._failing[function_id(failure.test)].append(failure)

    def notes(self) -> list[Note]:
        state, failing = self._state, self._failing
        passed = set(map(function_id, self._run.passed)) - failing.keys()
        ran = passed | failing.keys()
        state.reds = {
            test: red
            for test, red in state.reds.items()
            if time.time() - red.since < _LONGEST
            and (test not in ran or red.setting == self._setting(test))
        }
        green = [
            test
            for test, red in state.reds.items()
            if test in passed and all(self._run.outcomes.get(t) == "passed" for t in red.failing)
        ]
        notes: list[Note] = []
        if (green or failing) and (version := state.keep(self._index, self._gate)):
            broke = frozenset(failing.keys() & state.passed)
            still_red = [test for test in failing if test in state.reds]
            for test in sorted(failing.keys() - state.reds.keys()):
                self._open(test, version)
            notes = self._close(green, broke, version)
            for test in still_red:
                self._failed_again(test, version)
        state.passed = (state.passed | passed) - failing.keys()
        return notes

    def _open(self, test: str, version: str) -> None:
        state, failures = self._state, self._failing[test]
        if len(state.reds) < _MOST_REDS:
            state.reds[test] = Red(
                frozenset(failure.test for failure in failures),
                self._symptom(failures[0]),
                version,
                self._setting(test),
                time.time(),
                is_regression=test in state.passed,
            )

    def _symptom(self, failure: Failure) -> Symptom:
        (symptom,) = symptoms_of(self._index, [failure])
        return replace(symptom, code=tuple(map(self._gate.masked, symptom.code)))

    def _failed_again(self, test: str, version: str) -> None:
        red, failure = self._state.reds[test], self._failing[test][0]
        if version == red.version:
            if red.symptom.exception == UNSEEN:
                self._state.reds[test] = replace(red, symptom=self._symptom(failure))
        elif failure.exception.rpartition(".")[2] not in _SLIPS:
            said = f": {first_line(failure.message) or failure.exception}"
            said = "." if failure.exception == UNSEEN else said
            self._tried(test, version, f"`{_name(test)}` still failed{said}")

    def _tried(self, test: str, version: str, reason: str) -> None:
        red = self._state.reds[test]
        if all(each.after != version for each in red.tries):
            tries = (*red.tries, Try(red.version, version, reason))[-_MOST_TRIES:]
            self._state.reds[test] = replace(red, tries=tries)

    def _close(self, green: list[str], broke: frozenset[str], version: str) -> list[Note]:
        reds = self._state.reds
        groups: dict[str, dict[str, Red]] = defaultdict(dict)
        for test in sorted(green, key=lambda test: reds[test].since):
            red = reds[test]
            owed = (red.broke & reds.keys()) - set(green) | broke
            if owed and red.version != version:
                reds[test] = replace(red, broke=owed)
                if owed & self._failing.keys():
                    names = listed([f"`{_name(each)}`" for each in sorted(owed)])
                    self._tried(test, version, f"It made `{_name(test)}` pass, but broke {names}.")
            else:
                groups[red.version][test] = reds.pop(test)
        notes: list[Note] = []
        mended = {test for group in groups.values() for red in group.values() for test in red.broke}
        for before, group in groups.items():
            # Code that is as it was has a flaky test, and what an edit broke was no bug before it.
            if before != version and not group.keys() <= mended:
                fix = OwnFix(
                    self._state, self._gate, self._index, self._git, self._run, group, version
                )
                notes += fix.notes()
                # The tests that still fail owe nothing to this fix.
                reds |= {
                    test: replace(red, version=version)
                    for test, red in reds.items()
                    if red.version == before and not red.broke
                }
        return notes

    def _setting_of(self, test: str) -> str:
        """The commit, the test, and the helpers and fixtures that it may use."""
        index, symbol = self._index, test_symbol(self._index, test)
        file = symbol.file if symbol else file_of(test)
        if symbol is None:
            return digest(f"{self._shared} {test}")
        used = [s for s in index.outline(file).symbols if s.kind != "class" and not s.is_test]
        # A source file may hold tests, and then its other functions are the code under test.
        used = [s for s in used if is_test_code(file) or index.outline(file).is_test_line(s.line)]
        return digest(" ".join([self._shared, *(fingerprint(index, s) for s in (symbol, *used))]))

    @cached_property
    def _shared(self) -> str:
        support = (read(self._index, file) for file in self._index.files if is_support(file))
        return digest(" ".join([self._git.head(), *filter(None, support)]))


def _masked_id(test: str, gate: Gate) -> str:
    """A test's parameters may come from the environment."""
    name, bracket, parameters = test.partition("[")
    return name + bracket + gate.masked(parameters) if parameters else test


def _name(test: str) -> str:
    return test.partition("::")[2] or test
