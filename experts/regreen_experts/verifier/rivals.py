"""Ranks the search's survivors by how they behave, and says why the best may be wrong."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.languages.shared.checks.concerns import Concern
from regreen_experts.runners.session import Trial
from regreen_experts.verifier.concerns import concerns
from regreen_experts.verifier.observing import Observation, observe, told

_MOST_SURVIVORS = 30
_UNSEEN = 1e-3
"""The likelihood of a fix that the search can't make, in a function that is surely at fault."""
_LEAST_PLACE = 0.3
_SURE = 0.7
_NEGATIVE_ZERO = re.compile(r"-(?=0\.0?(?!\d))")


class Survivor(Struct, frozen=True):
    edits: Trial
    summary: str
    likelihood: float
    place: float = 1.0
    """The chance that the fault is in the function which it edits."""


class Contender(Struct, frozen=True):
    survivor: Survivor
    patch: Patch
    seen: tuple[Observation, ...]
    concerns: Sequence[Concern]

    @property
    def odds(self) -> float:
        return self.survivor.likelihood * math.prod(each.weight for each in self.concerns)

    @property
    def unseen(self) -> float:
        return _UNSEEN * max(_LEAST_PLACE, self.survivor.place)


def weigh(
    job: Job, context: Context, survivors: Sequence[Survivor], untried: float = 0.0
) -> list[Candidate]:
    """One candidate for each way of behaving, the most credible first.

    `untried` is the likelihood of the best edit that the search had no time for.
    """
    survivors = sorted(survivors, key=lambda each: -each.likelihood)[:_MOST_SURVIVORS]
    index, failures = context.index, context.failures
    patches = [Patch.of(index.sources, each.edits) for each in survivors]
    observed = observe(job, context, patches)
    return judge(
        [
            Contender(survivor, patch, own.seen, concerns(index, failures, patch, own))
            for survivor, patch, own in zip(survivors, patches, observed, strict=True)
        ],
        untried,
    )


def judge(contenders: Sequence[Contender], untried: float = 0.0) -> list[Candidate]:
    by_behaviour: dict[object, list[Contender]] = defaultdict(list)
    for each in sorted(contenders, key=lambda each: -each.odds):
        # Calls that show no change at all can't vouch that two edits are the same.
        shown = any(observation.changed for observation in each.seen)
        by_behaviour[tuple(o.after.digest for o in each.seen) if shown else each.patch].append(each)
    camps = sorted(by_behaviour.values(), key=lambda camp: -_odds(camp))
    known = untried + sum(map(_odds, camps))
    candidates = []
    for camp in camps:
        rivals = [other for other in camps if other is not camp]
        is_sure = _odds(camp) >= _SURE * (known + camp[0].unseen)
        doubt = "" if is_sure else _doubt(camp[0], rivals, untried)
        candidates.append(Candidate(camp[0].patch, "search", camp[0].survivor.summary, doubt))
    return candidates


def _odds(camp: Sequence[Contender]) -> float:
    """Other spellings of one change add little."""
    return sum(each.odds / (1 + place) for place, each in enumerate(camp))


def _doubt(own: Contender, rivals: Sequence[Sequence[Contender]], untried: float) -> str:
    if sum(map(_odds, rivals)) < own.unseen + untried:
        if own.concerns:
            return own.concerns[0].reason
        if untried > own.unseen:
            return "The search ended before it had tried other edits that are about as likely."
        return "It is an unusual edit for this code, so it may pass the tests by coincidence."
    rival = rivals[0][0]
    summary = rival.survivor.summary
    doubt = f"Another edit passes too: {summary[:1].lower()}{summary[1:]}."
    pairs = zip(own.seen, rival.seen, strict=False) if len(own.seen) == len(rival.seen) else ()
    differences = [(mine, its) for mine, its in pairs if _tested(mine) != _tested(its)]
    if not differences:
        return doubt
    mine, its = min(differences, key=lambda pair: len(pair[0].call.text))
    return (
        f"{doubt} A test of {mine.call.text} would tell them apart: this one {told(mine.after)},"
        f" and that one {told(its.after)}."
    )


def _tested(seen: Observation) -> str:
    """A result as far as a test's `==` sees it, to which -0.0 is 0.0."""
    return _NEGATIVE_ZERO.sub("", seen.after.text)
