"""The map from tests to the lines that they run. It only ever orders and chooses tests."""

from collections.abc import Mapping, Sequence

from regreen_experts.core.patch import Hunk

# More are kept only if they run a line that none of these does.
_MOST_TESTS_OF_A_FILE = 1000


def bits(first: int, last: int) -> int:
    """These lines, counted from 1, as a set. Bit 0 stands for reading the file."""
    return (1 << last + 1) - (1 << first) if last >= first else 0


def lines_of(hunk: Hunk) -> int:
    """Those that it replaces, or the two between which it inserts."""
    is_insertion = hunk.start == hunk.end
    return bits(max(hunk.start + (not is_insertion), 1), hunk.end + is_insertion)


class Reach:
    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        """For each mapped test, the number of lines that it runs."""
        self._files: dict[str, dict[str, int]] = {}
        self._covered: dict[str, int] = {}

    def of(self, file: str) -> Mapping[str, int]:
        """The tests that use a file, each with its lines."""
        return self._files.get(file, {})

    def learn(self, test: str, lines: Mapping[str, int], *, is_whole: bool) -> None:
        """A test that failed has stopped early, so it keeps the lines that it ran before."""
        self.sizes[test] = max(1, sum(own.bit_count() for own in lines.values()))
        for file, own in lines.items():
            tests, covered = self._files.setdefault(file, {}), self._covered.get(file, 0)
            if test in tests or len(tests) < _MOST_TESTS_OF_A_FILE or own & ~covered:
                tests[test] = own if is_whole else own | tests.get(test, 0)
                self._covered[file] = covered | own

    def shift(self, file: str, hunks: Sequence[Hunk]) -> None:
        """Follow an edit. A test that ran a replaced line is taken to run the new ones."""
        tests = self._files.get(file, {})
        for hunk in reversed(hunks):
            old, end = lines_of(hunk), hunk.start + len(hunk.lines)
            new, above = bits(hunk.start + 1, end), bits(0, hunk.start)
            for test, own in tests.items():
                below = own >> hunk.end + 1 << end + 1
                tests[test] = own & above | below | (new if own & old else 0)
        self._covered.pop(file, None)
        for own in tests.values():
            self._covered[file] = self._covered.get(file, 0) | own

    def keep_only(self, tests: Mapping[str, object]) -> None:
        if gone := self.sizes.keys() - tests.keys():
            for table in (self.sizes, *self._files.values()):
                for test in gone & table.keys():
                    del table[test]
