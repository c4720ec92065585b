"""Code that was at fault before."""

from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.words import counted, first_line
from regreen_experts.locator.evidence import Clue, Site


def cases(context: Context, sites: Sequence[Site]) -> list[Clue]:
    return [_clue(context.past_cases(site.symbol)) for site in sites]


def _clue(titles: Sequence[str]) -> Clue:
    if not titles:
        return Clue(0)
    reason = f"at fault in {counted(len(titles), 'past case')}: {first_line(titles[0], 80)}"
    return Clue(len(titles) / (len(titles) + 1), reason)
