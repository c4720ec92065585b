"""Where, in one file of today, the lines of an old change still stand."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

from regreen_experts.core.sources import split_lines
from regreen_experts.learning.lines import code, statements
from regreen_experts.symbols import language_of
from regreen_memory import Hunk

DISTINCTIVE = 20
"""Characters of code that can be known again without the lines around them."""
LEAST_SURVIVING = 0.6
"""The share of a change that must be left."""

Rows = tuple[int, ...]
"""The first line and the last, or nothing."""


def joined(file: str, lines: Iterable[str]) -> str:
    return "".join(code(file, line) for line in lines)


class File:
    """A file's code as one string, so that it doesn't matter where a formatter broke the lines."""

    def __init__(self, file: str, text: str) -> None:
        lines = [code(file, line) for line in split_lines(text)]
        self.rows: dict[str, list[int]] = defaultdict(list)
        for row, line in enumerate(lines, 1):
            self.rows[line].append(row)
        self._code = "".join(lines)
        self._ends = list(accumulate(map(len, lines)))
        self._breaks = {0, *self._ends}
        self._docstrings: list[range] = []
        row, done = 1, 0
        language = language_of(file)
        for found in (
            re.finditer(language.docstring, text) if language and language.docstring else ()
        ):
            row += text.count("\n", done, found.start())
            done = found.start()
            self._docstrings.append(range(row, row + found[0].count("\n") + 1))

    def is_prose(self, rows: Rows) -> bool:
        return bool(rows) and any(rows[0] in own and rows[-1] in own for own in self._docstrings)

    def find(self, hunk: Hunk) -> Rows:
        """The hunk's result. Nothing unless it has one place."""
        return self._whole(hunk) or self._most(hunk)

    def _whole(self, hunk: Hunk) -> Rows:
        changed = [
            at for at, line in enumerate(hunk.lines) if line[0] != " " and code(hunk.file, line[1:])
        ]
        if not changed:
            return ()
        above, core, below = (
            joined(hunk.file, Hunk("", "", lines).after)
            for lines in (
                hunk.lines[: changed[0]],
                hunk.lines[changed[0] : changed[-1] + 1],
                hunk.lines[changed[-1] + 1 :],
            )
        )
        for up, down in ((above, below), (above, ""), ("", below), ("", "")):
            # Where lines were only removed, it takes both neighbours to show that they still are.
            if (up, down) != (above, below) and (not core or len(up + core + down) < DISTINCTIVE):
                continue
            places = list(self._places(up + core + down))
            if len(places) == 1:
                start = places[0] + len(up)
                ends = (start, start + len(core) - 1) if core else (max(0, start - 1),) * 2
                return tuple(bisect_right(self._ends, at) + 1 for at in ends)
        return ()

    def _most(self, hunk: Hunk) -> Rows:
        """Most of its new lines, close together, and none of those that it removed."""
        old, new = (set(statements(hunk.file, lines)) for lines in (hunk.removed, hunk.added))
        old, new = old - new, new - old
        sure = [own for own in new if len(own) >= DISTINCTIVE and len(self.rows.get(own, ())) == 1]
        if not sure:
            return ()
        centre, reach = self.rows[max(sorted(sure), key=len)][0], len(hunk.lines) + 5
        near = {
            own: row
            for own in old | new
            for row in self.rows.get(own, ())
            if abs(row - centre) <= reach
        }
        if sum(map(len, new & near.keys())) < LEAST_SURVIVING * sum(map(len, new)):
            return ()
        if any(len(own) >= DISTINCTIVE for own in old & near.keys()):
            return ()
        rows = [near[own] for own in sure if own in near]
        return min(rows), max(rows)

    def _places(self, wanted: str) -> Iterator[int]:
        at = -1
        while wanted and (at := self._code.find(wanted, at + 1)) >= 0:
            if at in self._breaks and at + len(wanted) in self._breaks:
                yield at
