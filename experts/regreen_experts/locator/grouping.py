"""Sorts failures into groups that seem to share a cause."""

from collections import defaultdict
from collections.abc import Sequence

from regreen_experts.context.context import Context
from regreen_experts.evidence.cause import ranked_causes
from regreen_experts.evidence.results import Failure, function_id
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.locator.ranking import rank
from regreen_experts.locator.sites import sites_of
from regreen_experts.symbols import Symbol

Group = tuple[Failure, ...]


def by_cause(context: Context) -> list[Group]:
    """The main cause first. One that names no single change is split by its suspects."""
    groups: list[Group] = []
    left = context.failures
    for cause in ranked_causes(context.causes):
        own = tuple(failure for failure in left if failure.test in cause.tests)
        left = tuple(failure for failure in left if failure.test not in cause.tests)
        is_one = cause.fixes or cause.places or cause.change.slips or cause.change.broken
        groups += [own] if own and is_one else by_shared_suspect(context.about(own))
    return groups + by_shared_suspect(context.about(left))


def by_shared_suspect(context: Context, ranked: Sequence[Suspect] = ()) -> list[Group]:
    """The failures that reach the best suspect, then the same for those that are left.

    `ranked` are the suspects of all the failures, if they are known already.
    """
    groups: list[Group] = []
    left = tuple(context.failures)
    while left:
        known = () if groups else ranked
        suspects = known or (rank(context.about(left)) if len(left) > 1 else ())
        group = tuple(f for f in left if suspects and _reaches(context, f, suspects[0].symbol))
        groups.append(group or left)
        left = tuple(failure for failure in left if failure not in groups[-1])
    return groups


def by_own_suspect(context: Context) -> list[Group]:
    """A finer split, for a group that no one fix repairs."""
    by_function: dict[str, list[Failure]] = defaultdict(list)
    for failure in context.failures:
        by_function[function_id(failure.test)].append(failure)
    groups: dict[Symbol | None, list[Failure]] = defaultdict(list)
    for failures in by_function.values():
        suspects = rank(context.about(failures)) if len(by_function) > 1 else ()
        groups[suspects[0].symbol if suspects else None] += failures
    return [tuple(group) for group in groups.values()]


def _reaches(context: Context, failure: Failure, symbol: Symbol) -> bool:
    lines = context.coverage.failing.get(failure.test, {}).get(symbol.file, set())
    lines = lines | {frame.line for frame in failure.frames if frame.file == symbol.file}
    if any(symbol.line <= line <= symbol.end_line for line in lines):
        return True
    at_import = context.coverage.at_import.get(symbol.file, set())
    return (symbol.kind == "constant" or symbol.end_line in at_import) and any(
        site.symbol == symbol for site in sites_of(context.about([failure]))
    )
