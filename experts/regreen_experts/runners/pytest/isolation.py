"""Decides how much of a process a trial needs to itself, from how its functions were run."""

from collections.abc import Sequence
from typing import Literal

from regreen_experts.evidence.results import Lines
from regreen_experts.runners.pytest.units import Units
from regreen_experts.runners.session import Trial
from regreen_experts.symbols import Symbol

Isolation = Literal["shared", "alone", "fresh"]
"""Swapped into a warm process after other trials, swapped into an unused one, or imported."""


class IsolationChooser:
    def __init__(self, units: Units) -> None:
        self._units = units
        self._imported: Lines = {}
        self._at_import: dict[str, set[Symbol]] = {}
        self._in_test: set[Symbol] = set()
        self._elsewhere: set[Symbol] = set()
        self._stateful: set[Symbol] = set()
        self._unswappable: set[Symbol] = set()
        """Those in whose place something else runs, such as compiled code."""
        self._reached: dict[str, set[Symbol]] = {}

    def learn_imports(self, lines: Lines) -> None:
        self._imported, self._at_import = lines, {}

    def learn_compiled(self, lines: Lines) -> None:
        self._unswappable |= self._units.holding(lines)

    def learn_unused(self, trial: Trial, places: Sequence[int], tests: Sequence[str]) -> bool:
        """These functions of a trial did not run in these tests. True if that spoils its result.

        It does not if the tests are only known to take another way.
        """
        symbols = [function.symbol for function in self._units.changed(trial) or ()]
        reached = set[Symbol]().union(*(self._reached.get(test, ()) for test in tests))
        unused = {symbols[at] for at in places} - (self._in_test - reached)
        self._unswappable |= unused - self._in_test
        return bool(unused)

    def learn(self, test: str, first: Lines, second: Lines, elsewhere: Lines) -> None:
        """Take in the lines of a failing test, run twice in one process."""
        self._reached[test] = self._units.holding(first)
        self._in_test |= self._reached[test]
        self._elsewhere |= self._units.holding(elsewhere)
        # A test that reloads or runs the file defines its functions anew, which undoes a swap.
        self._elsewhere |= self._units.defined_by(second)
        skipped = {file: lines - second.get(file, set()) for file, lines in first.items()}
        self._stateful |= self._units.holding(skipped)

    def of(self, trial: Trial, isolate: bool) -> Isolation:
        changed = self._units.changed(trial)
        if changed is None:
            return "fresh"
        symbols = {function.symbol for function in changed}
        # A swap comes too late for what was computed at import.
        at_import = {symbol for symbol in symbols if self._ran_at_import(symbol)}
        too_late = at_import if isolate else at_import - self._in_test
        if symbols & (too_late | self._unswappable):
            return "fresh"
        return "alone" if isolate or symbols & (self._stateful | self._elsewhere) else "shared"

    def _ran_at_import(self, symbol: Symbol) -> bool:
        # A file at a time, because parsing all that a large project imports takes long.
        if symbol.file not in self._at_import:
            lines = {symbol.file: self._imported.get(symbol.file, set())}
            self._at_import[symbol.file] = self._units.holding(lines)
        return symbol in self._at_import[symbol.file]

    def is_read_from_disk(self, trial: Trial) -> bool:
        """Whether the tests get a changed function from its file too, as other processes do."""
        return any(each.symbol in self._elsewhere for each in self._units.changed(trial) or ())
