"""The tests that wait to run after an edit, the likeliest to fail soonest first."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from statistics import fmean

from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.evidence.results import file_of, function_id
from regreen_experts.runners.pytest.live.blocks import callers, function_around, is_only_comments
from regreen_experts.runners.pytest.live.guesses import Guesses, words_of
from regreen_experts.runners.pytest.live.reach import Reach, lines_of
from regreen_experts.runners.pytest.members import Member
from regreen_experts.symbols import SymbolIndex, is_test_code

_STARTS_PROGRAMS = "*"
# How likely a test is to fail, beside one that ran the very line.
_SAME_FUNCTION, _GUESSED, _SAME_FILE, _UNRELATED = 0.1, 0.2, 0.03, 0.001
_IS_RED, _WAS_RED, _NAMED_ALIKE, _SKIPPED, _OF_THE_LAST_EDIT = 20, 8, 4, 0.01, 0.05
_WORTH_AN_IMPORT = 0.015
_TESTS_IN_A_FILE = 10
"""In a file with more, each is less likely to be the one."""
_USUAL_SECONDS, _USUAL_LINES, _OVERHEAD = 0.005, 100.0, 0.001
_UNTIMED_SECONDS = 1.5
_MOST_NAMES = 6


class Due:
    def __init__(self, reach: Reach, guesses: Guesses, member: Member) -> None:
        self.seconds: dict[str, float] = {}
        self.skipped: set[str] = set()
        self.is_all_mapped = False
        self._were_red: set[str] = set()
        self._usual_seconds, self._usual_lines = _USUAL_SECONDS, _USUAL_LINES
        self._reach, self._guesses, self._member = reach, guesses, member
        self._tests: dict[str, float] = {}
        self._files: dict[str, float] = {}
        """Those whose tests are not known yet."""
        self._unmapped_in: dict[str, float] = {}
        """Those in which only the tests that the map lacks are due."""
        self._words: set[str] = set()
        self._names: list[str] = []
        """Of the code that was edited last, and of its callers in that file."""

    @property
    def is_any(self) -> bool:
        return bool(self._tests or self._files or self._unmapped_in)

    def begin(self, failing: Collection[str]) -> None:
        """A new edit has come. What is still due from the last ones gives way to it."""
        for chances in (self._tests, self._files, self._unmapped_in):
            chances.update({name: own * _OF_THE_LAST_EDIT for name, own in chances.items()})
        self._were_red = self._were_red & self._reach.sizes.keys() | set(failing)
        times = [min(own, _UNTIMED_SECONDS) for own in self.seconds.values()]
        self._usual_seconds = fmean(times or [_USUAL_SECONDS])
        self._usual_lines = fmean(self._reach.sizes.values() or [_USUAL_LINES])

    def add_edit(
        self, index: SymbolIndex, file: str, before: str, failing: Collection[str]
    ) -> None:
        is_code = file.endswith(".py") and index.sources.exists(file)
        hunks = Change(file, before, index.read(file)).hunks() if is_code else []
        lines = split_lines(before)
        changed, around, names = 0, 0, list[str]()
        for hunk in (own for own in hunks if not is_only_comments(lines, own)):
            block, outer = function_around(lines, hunk)
            changed, around, names = changed | lines_of(hunk), around | block, names + outer
        if changed or not hunks:
            self._words = words_of(" ".join(names))
            self._names = [*dict.fromkeys([*names, *callers(lines, names[:1])])][:_MOST_NAMES]
            # Whoever reads a data file uses all of it.
            is_inside = self._add_users(file, changed or 1, around, failing)
            self._add_guesses(index.sources, file, is_inside=is_inside)
        self._reach.shift(file, hunks)

    def _add_users(self, file: str, changed: int, around: int, failing: Collection[str]) -> bool:
        """Whether the edit lies within functions that tests are known to run."""
        users = self._reach.of(file)
        is_inside = not changed & ~around and any(own & around for own in users.values())
        paths: Counter[int] = Counter()
        for test, own in users.items():
            # Tests that take the same way through the function tell much the same.
            paths[own & around] += 1
            chance = 1 if own & changed else _SAME_FUNCTION if own & around else 0
            if chance := chance or _SAME_FILE * (not is_inside or own & 1):
                chance *= _IS_RED if test in failing else _WAS_RED if test in self._were_red else 1
                self._add(test, chance / paths[own & around] ** 0.5)
        for test in self._reach.of(_STARTS_PROGRAMS):
            self._add(test, _SAME_FILE)
        return is_inside

    def _add_guesses(self, sources: Sources, file: str, *, is_inside: bool) -> None:
        if is_test_code(file) and self._member.holds(file):
            self._files[file] = max(self._files.get(file, 0), _GUESSED)
        if not (is_inside and self.is_all_mapped):
            guessed = self._unmapped_in if is_inside else self._files
            for own, weight in self._guesses.files_for(sources, file, self._names).items():
                guessed[own] = max(guessed.get(own, 0), _GUESSED * weight)

    def is_worth_an_import(self, file: str) -> bool:
        chances = [own for test, own in self._tests.items() if file_of(test) == file]
        chances += [self._files.get(file, 0), self._unmapped_in.get(file, 0)]
        return max(chances) >= _WORTH_AN_IMPORT

    def add_failing(self, failing: Collection[str]) -> None:
        for test in failing:
            if test == file_of(test):
                self._files[test] = 1
            else:
                self._add(test, _UNRELATED)

    def _add(self, test: str, chance: float) -> None:
        if shared := self._words & words_of(function_id(test).partition("::")[2]):
            chance *= _NAMED_ALIKE ** (len(shared) / len(self._words))
        chance /= (self._reach.sizes.get(test, self._usual_lines) / self._usual_lines) ** 0.25
        chance *= _SKIPPED if test in self.skipped else 1
        self._tests[test] = max(self._tests.get(test, 0), chance)

    def remove(self, tests: Collection[str]) -> None:
        for test in tests:
            self._tests.pop(test, None)

    def remove_files(self, files: Collection[str]) -> None:
        for file in files:
            self._files.pop(file, None)
            self._unmapped_in.pop(file, None)
        self.remove([test for test in self._tests if file_of(test) in files])

    def clear(self) -> None:
        self._tests, self._files, self._unmapped_in = {}, {}, {}

    def ranked(self, collected: Mapping[str, Sequence[str]], done: Collection[str]) -> list[str]:
        """Tests of the collected files, and the other files themselves."""
        for files in (self._files, self._unmapped_in):
            for file in files.keys() & collected.keys():
                chance, naming = files.pop(file), self._guesses.tests_naming(file, self._names)
                share = min(1, _TESTS_IN_A_FILE / max(len(collected[file]), 1)) ** 0.75
                for test in collected[file]:
                    is_new = test not in self._reach.sizes
                    if test not in done and (is_new or files is self._files):
                        names_it = function_id(test).rpartition("::")[2] in naming
                        own = chance * (_NAMED_ALIKE if names_it else 1) * share
                        own *= _WAS_RED if test in self._were_red else 1
                        self._add(test, own if is_new else own * _SAME_FILE / _GUESSED)
        usual = self._usual_seconds + _OVERHEAD
        worth = {file: own / usual for file, own in (self._unmapped_in | self._files).items()}
        known = {test for own in collected.values() for test in own}
        cases: Counter[str] = Counter()
        for test, chance in list(self._tests.items()):
            cases[function := function_id(test)] += 1
            value = chance / self._cost(test)
            if test in known:
                worth[test] = value / cases[function] ** 0.25
            elif (file := file_of(test)) in collected:
                del self._tests[test]
            else:
                worth[file] = max(worth.get(file, 0), value)
        return sorted(worth, key=worth.__getitem__, reverse=True)

    def limits(self, tests: Sequence[str]) -> dict[str, float]:
        """In a slow suite, a test that was never timed may keep all the others waiting."""
        return {test: _UNTIMED_SECONDS for test in tests if test not in self.seconds}

    def first(self, tests: Sequence[str], seconds: float) -> Sequence[str]:
        """As many as are likely to take so long, and one at least."""
        return tests[: max(1, sum(time <= seconds for time in accumulate(map(self._cost, tests))))]

    def _cost(self, test: str) -> float:
        return self.seconds.get(test, self._usual_seconds) + _OVERHEAD
