"""One small change that the search may try."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct

from regreen_experts.core.patch import Edit

T = TypeVar("T")


class Mutation(Struct, frozen=True):
    edits: tuple[Edit, ...]
    """In the order of the text."""
    summary: str
    likelihood: float
    """The estimated chance, before any test has run, that this is the right fix."""
    rule: str = ""
    """The id of the rule that made it, such as `guards.leave_early`."""
    kin: tuple[str, ...] = ()
    """Keys that it shares with the mutations that make the same change at other places."""
    slow: bool = False
    """Whether it reaches outside function bodies, and so needs a fresh process."""

    @property
    def family(self) -> str:
        return self.rule.partition(".")[0]


class LazyMutations(Struct, frozen=True):
    """Mutations that are not worked out until their turn comes, since most never get one."""

    likelihood: float
    """About that of the best of them."""
    work: Callable[[], Iterable["Mutation | LazyMutations"]]
    family: str = ""
    kin: tuple[str, ...] = ()


Idea = Mutation | LazyMutations
"""What a rule yields."""


def together(mutations: Iterable[Mutation], summary: str, likelihood: float) -> Mutation | None:
    """One mutation that makes all these changes; None if they overlap."""
    parts = list(mutations)
    edits = tuple(sorted({edit for part in parts for edit in part.edits}))
    if any(a.file == b.file and a.end >= b.start for a, b in pairwise(edits)):
        return None
    slow = any(part.slow for part in parts)
    return Mutation(edits, summary, likelihood, parts[0].rule, slow=slow)


def shares(total: float, options: Mapping[T, float]) -> Iterator[tuple[T, float]]:
    """Divide a likelihood among options by weight. Options that all fit badly get less of it."""
    scale = total / max(1.0, sum(options.values()))
    return ((option, scale * weight) for option, weight in options.items() if weight > 0)


def strongest(options: Iterable[tuple[T, float]]) -> dict[T, float]:
    """Each option once, with the greatest weight that it was given."""
    found: dict[T, float] = {}
    for option, weight in options:
        found[option] = max(found.get(option, 0.0), weight)
    return found
