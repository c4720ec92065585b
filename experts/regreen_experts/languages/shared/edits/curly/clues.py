"""What the failures' messages tell."""

import re
from collections.abc import Sequence
from itertools import permutations

from regreen_experts.evidence.results import Failure

_NUMBER = re.compile(r"(?<![\w.:/])-?\d{1,15}(?:\.\d{1,15})?(?![\w:]|\.\d)")
_QUOTED = re.compile(r""""(.*?)(?<!\\)"|(?<!\w)'(.*?)(?<!\\)'|(?<=[: ])<(.*?)>(?= but|$)""", re.M)
_UNQUOTED = re.compile(r"(?m)(?:got|=):? (\S.*?)[,;]? +(?:want|expected)\w*:? (\S.*)$")
_NO_BUILD = ("CompileError", "SyntaxError")


class CurlyClues:
    def __init__(self, failures: Sequence[Failure]) -> None:
        self.failures = failures
        said = [failure.message[:600] for failure in failures[:3]]
        self.text = "\n".join(f"{f.exception}: {f.message[:600]}" for f in failures[:8])
        self.numbers = [
            pair for text in said for pair in permutations(_some(_NUMBER.findall(text)), 2)
        ]
        """Pairs of which one may be what was got, and the other what was wanted."""
        self.strings = [pair for text in said for pair in permutations(_strings(text), 2)]
        self.fails_to_build = all(failure.exception in _NO_BUILD for failure in failures) and any(
            failure.phase == "collect" or failure.exception == "CompileError"
            for failure in failures
        )

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.I) is not None

    @property
    def is_off_by_one(self) -> bool:
        is_near = any(float(one) - float(other) == 1 for one, other in self.numbers)
        return is_near or self.says(r"out of (range|bounds)|OutOfBounds|overflow")

    @property
    def is_null(self) -> bool:
        return self.says(r"NullPointer|nil (pointer|map)|of (undefined|null)|not iterable")


def _strings(text: str) -> list[str]:
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
    return _some(quoted or [side for pair in _UNQUOTED.findall(text) for side in pair])


def _some(found: list[str]) -> list[str]:
    return list(dict.fromkeys(found))[:4]
