"""Where the exception came from."""

import re
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import TIMEOUT
from regreen_experts.languages.adapter import tracing_of
from regreen_experts.locator.evidence import Clue, Site

_THROWN = re.compile(r"\s*(raise|throw|panic)\b")
_ON_PURPOSE = 0.25
_OF_THE_TEXT = re.compile(r"Compile|Syntax|Indentation|Name|Reference|Unbound|Attribute|Import")


def error_line(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """A wrong name or a syntax error is on the very line that the error points at.

    Any error's line tells where a run ended, if no trace does. An endless loop is stopped on any
    of its lines, whichever is at fault.
    """
    places = {
        (frame.file, frame.line)
        for failure in context.failures
        for frame in failure.frames[-1:]
        if _OF_THE_TEXT.match(failure.exception) or not (failure.hung or tracing_of(frame.file))
    }
    found = ({n: 1.0 for n in site.failing if (site.symbol.file, n) in places} for site in sites)
    return [Clue(bool(lines), "", lines) for lines in found]


def position(context: Context, sites: Sequence[Site]) -> list[Clue]:
    return [_clue(context, site) for site in sites]


def _clue(context: Context, site: Site) -> Clue:
    clues = [Clue(0)]
    for failure in context.failures:
        for depth, frame in enumerate(reversed(failure.frames)):
            if frame.file == site.symbol.file and frame.line in site.failing:
                verb = "passed through" if depth else "was raised at"
                reason = f"{failure.exception} {verb} line {frame.line}"
                if failure.exception == "CompileError":
                    reason = f"the compiler reports an error at line {frame.line}"
                if failure.exception == TIMEOUT:
                    reason = f"still at line {frame.line} when the time ran out"
                strength = 1 / (1 + depth)
                if _THROWN.match(site.texts(context.index)[frame.line]):
                    # A check that does its job mostly reports another's fault.
                    strength *= _ON_PURPOSE
                clues.append(Clue(strength, reason))
    return max(clues, key=lambda clue: clue.strength)
