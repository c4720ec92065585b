"""Where the exception came from."""

from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import TIMEOUT
from regreen_experts.locator.evidence import Clue, Site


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
                lines = {frame.line: 1.0}
                if failure.exception == TIMEOUT:
                    # An endless loop is stopped on any of its lines, whichever is at fault.
                    reason, lines = f"still at line {frame.line} when the time ran out", {}
                clues.append(Clue(1 / (1 + depth), reason, lines))
    return max(clues, key=lambda clue: clue.strength)
