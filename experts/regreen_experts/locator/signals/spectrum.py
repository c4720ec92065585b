"""Which tests ran which lines."""

import math
from collections.abc import Sequence
from itertools import pairwise

from regreen_experts.context.context import Context
from regreen_experts.core.words import counted
from regreen_experts.locator.evidence import Clue, Site

_RUN_ONCE = 0.5
_FEW_TESTS = 10
"""To be run by all of so few says little."""


def line_scores(context: Context, site: Site) -> dict[int, float]:
    total = len(context.failures)
    return {
        line: len(tests) / math.sqrt(total * (len(tests) + len(site.passing[line])))
        for line, tests in site.failing.items()
    }


def site_score(context: Context, site: Site) -> float:
    """That of its best line. A line that runs once in a process only seems to be rare."""
    scores, once = line_scores(context, site), context.coverage.once if site.direct else {}
    file = site.symbol.file
    repeated = (
        scores[line]
        for line, tests in site.failing.items()
        if any(line not in once.get(test, {}).get(file, ()) for test in tests)
    )
    return max(repeated, default=max(scores.values()) * _RUN_ONCE)


def ochiai(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Lines that the failing tests run, and few passing ones."""
    scores = [line_scores(context, site) for site in sites]
    best = [site_score(context, site) for site in sites]
    highest, clues = max(best), []
    for site, own, score in zip(sites, scores, best, strict=True):
        line = max(own, key=own.__getitem__)
        failing, passing = len(site.failing[line]), len(site.passing[line])
        verb = "used" if not site.direct else "can be reached" if context.inferred else "run"
        reason = (
            f"{verb} by {counted(failing, 'failing test')} and"
            f" {counted(passing, 'passing test') if passing else 'no passing test'}"
        )
        # The line that leads to a suspect one may have taken the wrong turn.
        lines = {
            n: (own[n] + 2 * max(own[n], own[following])) / (3 * own[line])
            for n, following in pairwise([*sorted(own), max(own)])
        }
        clues.append(Clue(score / highest, reason, lines))
    return clues


def all_failures(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """One fault mostly lies on the way of every failing test."""
    return [Clue(len(set().union(*s.failing.values())) / len(context.failures)) for s in sites]


def seldom_run(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Code that most of the suite runs is well tried, even if one of its lines is not."""
    total = len(context.coverage.passing) + _FEW_TESTS
    return [Clue(1 - len(set().union(*site.passing.values())) / total) for site in sites]


def turns(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """The lines at which the failing tests leave the way of the passing ones."""
    clues = []
    for site in sites:
        own = line_scores(context, site)
        clues.append(
            Clue(0, "", {n: 1.0 for m, n in pairwise(sorted(own)) if own[n] > 1.05 * own[m]})
        )
    return clues


def directness(context: Context, sites: Sequence[Site]) -> list[Clue]:
    return [Clue(site.direct) for site in sites]
