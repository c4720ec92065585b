"""Locating alone: failure -> trace -> rank, with no candidate generated."""

from collections.abc import Sequence

from msgspec.structs import replace

from regreen_experts.core.job import Job
from regreen_experts.locator.grouping import by_shared_suspect
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.undoing import cures
from regreen_experts.pipelines.report import Episode, Location
from regreen_experts.pipelines.survey import Past, gather, survey, suspects_of, values_at
from regreen_experts.runners.session import Runner
from regreen_experts.symbols import SymbolIndex


def locate(
    job: Job,
    runner: Runner,
    index: SymbolIndex,
    tests: Sequence[str],
    past: Past,
    *,
    values: bool = False,
) -> Location:
    with runner.open(index) as session:
        found = survey(job, session, index, tests, whole=False)
        past.passes.record(found.baseline)
        if not found.failures:
            return Location(found.baseline)
        evidence = past.added_to(gather(job, session, index, found, quick=True))
        evidence = replace(evidence, cures=cures(job, session, evidence))
        suspects = suspects_of(evidence, found.baseline)
        visits = values_at(job, session, evidence, suspects) if values else {}
    groups = by_shared_suspect(evidence, suspects)
    episodes = tuple(
        Episode(group, rank(replace(evidence, failures=group)) if groups[1:] else suspects)
        for group in groups
    )
    return Location(found.baseline, found.failures, suspects, visits, episodes)
