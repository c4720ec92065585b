"""The functions around an edit, by indentation. Parsing a long file would delay the first mark."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Hunk
from regreen_experts.runners.pytest.live.reach import bits

_HEADER = re.compile(r"\s*(?:async\s+)?(def|class)\s+(\w+)")
_MOST_CALLS = 4


def function_around(lines: Sequence[str], hunk: Hunk) -> tuple[int, list[str]]:
    """The lines of the outermost function that holds a hunk, and the names around the hunk."""
    own = [line for line in (*hunk.lines, *lines[hunk.start : hunk.end]) if line.strip()]
    indent = min(map(_indent, own), default=0)
    names, block = [found[2] for line in own if (found := _HEADER.match(line))], 0
    for at in reversed(range(min(hunk.start, len(lines)))):
        if not indent:
            break
        if (found := _HEADER.match(lines[at])) and _indent(lines[at]) < indent:
            indent = _indent(lines[at])
            names.append(found[2])
            if found[1] == "def":
                below = range(hunk.end, len(lines))
                ends = (n for n in below if lines[n].strip() and _indent(lines[n]) <= indent)
                block = bits(at + 1, next(ends, len(lines)) + 1)
    return block, names


def is_only_comments(lines: Sequence[str], hunk: Hunk) -> bool:
    return all(
        line.strip()[:1] in ("", "#") for line in (*hunk.lines, *lines[hunk.start : hunk.end])
    )


def callers(lines: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    """Tests know a private function only by these."""
    for name in names:
        calls = [at for at, line in enumerate(lines) if f"{name}(" in line]
        for at in calls if len(calls) <= _MOST_CALLS else ():
            yield from function_around(lines, Hunk(at, at + 1, ()))[1][:1]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
