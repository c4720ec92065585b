"""What a line is like, whatever the tests did. These tell only between the lines of one place."""

import math
import re
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.locator.evidence import Clue, Site

_TOKEN = re.compile(r"\w+|\S")
_IDLE = re.compile(r".*,|\w*[])}:;]*|return \w+;?|(import|from) .*")


def length(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Faults gather in lines that do much."""
    return [
        Clue(0, "", {line: _length(code) for line, code in site.texts(context.index).items()})
        for site in sites
    ]


def _length(code: str) -> float:
    return min(1, math.log1p(len(_TOKEN.findall(code))) / 3.4)


def does_work(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """One of a list of arguments, or a line that only hands a name on, is seldom at fault."""
    texts = (site.texts(context.index) for site in sites)
    return [
        Clue(0, "", {line: not _IDLE.fullmatch(code.strip()) for line, code in own.items()})
        for own in texts
    ]


def lateness(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """A function's first lines mostly prepare for its work."""
    return [
        Clue(0, "", {n: at / max(1, len(own) - 1) for at, n in enumerate(own)})
        for own in (sorted(site.failing) for site in sites)
    ]
