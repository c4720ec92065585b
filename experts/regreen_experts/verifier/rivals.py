"""Ranks the search's survivors by their chance of being right, and says why one may be wrong."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.located import Located
from regreen_experts.languages.shared.checks.concerns import Concern
from regreen_experts.languages.shared.checks.meaning import meaning
from regreen_experts.runners.session import Trial
from regreen_experts.verifier.chance import FIXED, Signs, chance_of, odds_of, of_likelihood, weights
from regreen_experts.verifier.concerns import concerns
from regreen_experts.verifier.observing import Observation, ObservedBehaviour, observe, told
from regreen_experts.verifier.offsets import Offsets
from regreen_experts.verifier.signs import signs_of

MOST_WEIGHED = 10
_ABOUT_AS_LIKELY = 1 / 4
"""A less likely edit that had no turn is no rival, since few edits pass at all."""
_NEGATIVE_ZERO = re.compile(r"-(?=0\.0?(?!\d))")


class Survivor(Struct, frozen=True):
    edits: Trial
    summary: str
    likelihood: float


class Contender(Struct, frozen=True, dict=True):
    summary: str
    patch: Patch
    signs: Signs
    seen: tuple[Observation, ...] = ()
    concerns: Sequence[Concern] = ()

    @cached_property
    def odds(self) -> float:
        return odds_of(self.signs)


class Ranked(Struct, frozen=True):
    candidate: Candidate
    chance: float


class Weighed(Struct, frozen=True):
    contenders: Sequence[Contender] = ()
    best: float = 0.0
    """The likelihood of the likeliest."""

    def ranked(self, untried: float = 0.0) -> list[Ranked]:
        """One candidate for each meaning, the most credible first.

        `untried` is the likelihood of the best edit that the search had no time for.
        """
        is_rival = untried > self.best * _ABOUT_AS_LIKELY
        return judge(self.contenders, of_likelihood(untried, self.best) if is_rival else None)


def weigh(job: Job, context: Context, survivors: Sequence[Survivor]) -> Weighed:
    """Runs the likeliest survivors, to see how they behave."""
    survivors = sorted(survivors, key=lambda each: -each.likelihood)[:MOST_WEIGHED]
    patches = [Patch.of(context.index.sources, each.edits) for each in survivors]
    found = contenders_of(context, survivors, observe(job, context, patches))
    return Weighed(found, survivors[0].likelihood if survivors else 0.0)


def contenders_of(
    located: Located, survivors: Sequence[Survivor], behaviours: Sequence[ObservedBehaviour]
) -> list[Contender]:
    contenders = []
    patches = [Patch.of(located.index.sources, each.edits) for each in survivors]
    offsets = Offsets(located.suspects, patches)
    likelihoods = [s.likelihood * offsets.gain(p) for s, p in zip(survivors, patches, strict=True)]
    rows = zip(survivors, patches, likelihoods, behaviours, strict=True)
    for survivor, patch, likelihood, observed in rows:
        found = concerns(located.index, located.failures, patch, observed)
        found += offsets.concerns(patch)
        signs = {**of_likelihood(likelihood, max(likelihoods)), **signs_of(patch)}
        signs |= {each.name: 1.0 for each in found}
        contenders.append(Contender(survivor.summary, patch, signs, observed.seen, found))
    return contenders


def judge(contenders: Sequence[Contender], untried: Signs | None = None) -> list[Ranked]:
    leaders = [camp[0] for camp in camps(contenders)]
    ranked = []
    for own in leaders:
        rivals = [other for other in leaders if other is not own]
        unknown = odds_of({**own.signs, **untried}) if untried else 0.0
        chance = chance_of(own.odds, [unknown, *(other.odds for other in rivals)])
        doubt = "" if chance >= FIXED else _doubt(own, rivals, unknown)
        ranked.append(Ranked(Candidate(own.patch, "search", own.summary, doubt), chance))
    return ranked


def camps(contenders: Sequence[Contender]) -> list[list[Contender]]:
    """Those that mean the same, each camp with its best first, and the best camp first."""
    found: list[list[Contender]] = []
    camp_of: dict[Hashable, list[Contender]] = {}
    for each in sorted(contenders, key=lambda each: -each.odds):
        marks = _marks(each)
        if (camp := next((camp_of[mark] for mark in marks if mark in camp_of), None)) is None:
            found.append(camp := [])
        camp.append(each)
        camp_of = dict.fromkeys(marks, camp) | camp_of
    return found


def _marks(own: Contender) -> list[Hashable]:
    """Two edits that share one of these mean the same."""
    results = tuple(map(_result, own.seen))
    marks: list[Hashable] = [(results, *map(meaning, own.patch.changes))]
    # Calls that show no change at all can't vouch that two edits are the same.
    if any(each.changed for each in own.seen):
        marks.append(results)
    elif own.seen and (added := _only_added(own.patch)):
        marks.append((results, added))
    return marks


def _result(seen: Observation) -> Hashable:
    # Which error an invented input meets is of no interest.
    if seen.after.kind == "raises" and seen.call.origin.startswith("near"):
        return "raises"
    return seen.after.digest


def _only_added(patch: Patch) -> Hashable:
    """The lines of a patch that removes none, wherever in their files it puts them."""
    hunks = [(change.file, hunk) for change in patch.changes for hunk in change.hunks()]
    if any(hunk.end > hunk.start for _, hunk in hunks):
        return ()
    return frozenset(Counter((file, line) for file, hunk in hunks for line in hunk.lines).items())


def _doubt(own: Contender, rivals: Sequence[Contender], unknown: float) -> str:
    """Names what weighs most against it."""
    alone = chance_of(own.odds, ())
    against = [each for each in own.concerns if weights()[each.name] < 0]
    if alone < FIXED and against:
        return min(against, key=lambda each: weights()[each.name]).reason
    if rivals and rivals[0].odds > (unknown if alone >= FIXED else own.odds / 5):
        return _told_apart(own, rivals[0])
    if alone >= FIXED:
        return "The search ended before it had tried other edits that are about as likely."
    return "It is an unusual edit for this code, so it may pass the tests by coincidence."


def _told_apart(own: Contender, rival: Contender) -> str:
    doubt = f"Another edit passes too: {rival.summary[:1].lower()}{rival.summary[1:]}."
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
