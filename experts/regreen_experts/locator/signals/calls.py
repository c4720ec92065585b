"""Who called whom in the failing tests."""

import re
from collections import defaultdict
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.locator.evidence import Clue, Site, by_line
from regreen_experts.locator.signals.spectrum import site_score

_ONLY_COMPUTES = 0.65
_LOGIC = re.compile(r"\s*(\} *else +)?(if|elif|for|while|try|switch)\b|.* ([-+*/%<>]|[<>!=]=|//) ")
"""A branch, or a sum or comparison."""


def has_logic(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """A function that computes nothing, and calls none of the project's others, is seldom wrong."""
    called = callers_of(context, sites).items()
    callers = {caller for at, own in called if sites[at].direct for caller in own}
    return [
        Clue(1 if at in callers else _ONLY_COMPUTES * _computes(context, site))
        for at, site in enumerate(sites)
    ]


def _computes(context: Context, site: Site) -> bool:
    return site.direct and any(map(_LOGIC.match, site.texts(context.index).values()))


def suspect_caller(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """A helper may be used by many passing tests, and go wrong only for one rare caller."""
    scores, callers = [site_score(context, site) for site in sites], callers_of(context, sites)
    highest = max(scores)
    return [
        Clue(max((scores[caller] for caller in callers.get(at, ())), default=0) / highest)
        for at in range(len(sites))
    ]


def callers_of(context: Context, sites: Sequence[Site]) -> dict[int, set[int]]:
    """By the sites' positions. To use what was made at import counts as calling its maker."""
    places, callers = by_line(sites), defaultdict[int, set[int]](set)
    for at, site in enumerate(sites):
        callers[at].update(places[user] for user in site.used_at if user in places)
    for test in context.failing_tests:
        for call in context.coverage.calls.get(test, ()):
            caller = places.get((call.from_file, call.from_line))
            callee = places.get((call.file, call.line))
            if caller is not None and callee is not None and caller != callee:
                callers[callee].add(caller)
    return callers
