"""Values that the failing tests have and few passing ones, such as a None or an empty list."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.evidence.results import USUAL, Trait
from regreen_experts.locator.evidence import Clue, Site, by_line
from regreen_experts.locator.signals.spectrum import site_score

_COMPARED = 3
"""With fewer passing tests in a function, nearly every value is new."""


def unusual(context: Context, sites: Sequence[Site]) -> list[Clue]:
    """Ochiai's score of a place's most telling trait, or of its best line if that is higher.

    A missing check shows here and not in the lines, which passing tests run too.
    """
    coverage = context.coverage
    traced = [coverage.traits[test] for test in context.failing_tests if test in coverage.traits]
    failing = Counter(trait for own in traced for trait in own)
    passing = Counter(trait for own in coverage.passing_traits.values() for trait in own)
    places, found = by_line(sites), defaultdict[int, dict[Trait, float]](dict)
    for trait, count in failing.items():
        at = places.get((trait.file, trait.line))
        if at is not None and passing[trait] < USUAL * len(traced):
            found[at][trait] = count / math.sqrt(len(traced) * (count + passing[trait]))
    of_lines = [site_score(context, site) for site in sites]
    scores = [max([own, *found[at].values()]) for at, own in enumerate(of_lines)]
    highest, clues = max(scores), []
    for at, site in enumerate(sites):
        best = [t for t, own in found[at].items() if own == scores[at] and own > of_lines[at]]
        names = {trait.name for trait in best}
        lines = {
            line: 1.0
            for line, code in site.texts(context.index).items()
            if names and names.intersection(re.findall(r"\w+", code))
        }
        reason = _reason(site, [trait for trait in best if not passing[trait]])
        clues.append(Clue(scores[at] / highest, reason, lines))
    return clues


def _reason(site: Site, new: list[Trait]) -> str:
    named = [trait for trait in new if not trait.name or trait.name.isidentifier()]
    if not named or max(map(len, site.passing.values())) < _COMPARED:
        return ""
    trait = min(named, key=lambda own: (not own.name, len(own.text), own.name, own.text))
    subject = f"`{trait.name}`" if trait.name else "its result"
    return f"{subject} {trait.text} in a failing test, and was not seen so in a passing one"
