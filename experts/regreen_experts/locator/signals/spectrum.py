"""Which tests ran which lines."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from regreen_experts.context.context import Context
from regreen_experts.core.words import counted
from regreen_experts.locator.evidence import Clue, Site

_BRANCH = re.compile(r"\s*(\} *else +)?(if|elif|for|while|try|switch)\b")
_TOKEN = re.compile(r"\w+|\S")


def line_scores(context: Context, site: Site) -> dict[int, float]:
    total = len(context.failures)
    return {
        line: len(tests) / math.sqrt(total * (len(tests) + len(site.passing[line])))
        for line, tests in site.failing.items()
    }


def ochiai(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Lines that the failing tests run, and few passing ones."""
    scores = [line_scores(context, site) for site in sites]
    highest = max(max(own.values()) for own in scores)
    clues = []
    for site, own in zip(sites, scores, strict=True):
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
        clues.append(Clue(own[line] / highest, reason, lines))
    return clues


def mass(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """The more suspect lines ran, the more can be wrong. A table counts as one line."""
    squares = [[score**2 for score in line_scores(context, site).values()] for site in sites]
    masses = [sum(own) if s.direct else max(own) for s, own in zip(sites, squares, strict=True)]
    highest = max(masses)
    return [Clue(max(0, 1 + math.log(own / highest) / 12)) for own in masses]


def decisions(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Faults gather in conditions, and in lines that do much."""
    clues = []
    for site in sites:
        lines = site.texts(context.index)
        branches = sum(bool(_BRANCH.match(code)) for code in lines.values()) if site.direct else 0
        lengths = {n: min(1, math.log1p(len(_TOKEN.findall(t))) / 3.4) for n, t in lines.items()}
        clues.append(Clue(min(1, math.log1p(branches) / 2.5), "", lengths))
    return clues


def directness(context: Context, sites: Sequence[Site]) -> list[Clue]:
    return [Clue(site.direct) for site in sites]
