"""Every family's mutations at every suspect, merged lazily with the best first."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count

from regreen_experts.core.patch import Edit
from regreen_experts.core.words import counted
from regreen_experts.languages.shared.edits.weights import weights_of
from regreen_experts.languages.shared.mutation import Idea, LazyMutations, Mutation, together

SLOW_COST = 100
"""A mutation that needs a fresh process waits until it is this much likelier than the next."""
_NEGLIGIBLE = 5e-8
_MOST_SIBLINGS = 8


def worth(idea: Idea) -> float:
    """Its likelihood for the time that it takes to try."""
    return idea.likelihood / (SLOW_COST if isinstance(idea, Mutation) and idea.slow else 1)


class MutationQueue:
    def __init__(
        self, sources: Iterable[LazyMutations], warn: Callable[[str], None] | None = None
    ) -> None:
        """With `warn`, a family that trips over odd code costs only its own mutations."""
        self._warn = warn
        self._order = count()
        self._heap: list[tuple[float, int, str, Idea]] = []
        self._seen: set[tuple[Edit, ...]] = set()
        self._kin: dict[tuple[str, str], list[Idea]] = defaultdict(list)
        for lazy in sources:
            self._add(lazy, lazy.family)

    @property
    def best_left(self) -> float:
        """The worth of the best mutation that has not been given out."""
        return -self._heap[0][0] if self._heap else 0.0

    def above(self, floor: float = 0.0) -> Iterator[Mutation]:
        """The mutations not yet given out, down to this worth."""
        while self._heap and -self._heap[0][0] >= floor:
            _, _, family, idea = heapq.heappop(self._heap)
            if isinstance(idea, LazyMutations):
                try:
                    self._work(idea, family)
                except Exception as error:
                    if self._warn is None:
                        raise
                    self._warn(f"Left out some edits of the family {family}: {error!r}")
            elif idea.edits and idea.edits not in self._seen:
                self._seen.add(idea.edits)
                yield idea

    def take(self, wanted: Callable[[Mutation], bool], most: int) -> list[Mutation]:
        """The best few of some mutations that are worked out, ahead of their turn."""
        taken: list[Mutation] = []
        for *_, idea in sorted(self._heap):
            if isinstance(idea, LazyMutations) or not idea.edits or idea.edits in self._seen:
                continue
            if len(taken) < most and wanted(idea):
                self._seen.add(idea.edits)
                taken.append(idea)
        self._heap = [
            entry
            for entry in self._heap
            if isinstance(entry[3], LazyMutations) or entry[3].edits not in self._seen
        ]
        heapq.heapify(self._heap)
        return taken

    def put_back(self, mutations: Iterable[Mutation]) -> None:
        for mutation in mutations:
            self._seen.remove(mutation.edits)
            self._add(mutation, mutation.family)

    def _work(self, lazy: LazyMutations, family: str) -> None:
        for idea in lazy.work():
            if not self._add(idea, idea.family or family):
                continue
            for key in idea.kin:
                # A slip is often made, or copied, at every place of its kind. By the time
                # that this entry's turn comes, the other places have joined the list.
                members = self._kin[family, key]
                members.append(idea)
                if len(members) == 2:
                    share = weights_of("all").factor("queue:everywhere")
                    likelihood = share * (members[0].likelihood * idea.likelihood) ** 0.5
                    self._add(
                        LazyMutations(likelihood, partial(_everywhere, members, likelihood)), family
                    )

    def _add(self, idea: Idea, family: str) -> bool:
        own = worth(idea)
        if own > _NEGLIGIBLE:
            heapq.heappush(self._heap, (-own, next(self._order), family, idea))
        return own > _NEGLIGIBLE


def _everywhere(members: list[Idea], likelihood: float) -> Iterator[Mutation]:
    if len(members) > _MOST_SIBLINGS:
        return
    worked = (
        each
        for idea in members
        for each in (idea.work() if isinstance(idea, LazyMutations) else [idea])
    )
    parts = list(
        {
            each.edits: each for each in worked if isinstance(each, Mutation) and each.likelihood
        }.values()
    )
    if len(parts) > 1:
        summary = f"{parts[0].summary}, and likewise in {counted(len(parts) - 1, 'more place')}"
        if joined := together(parts, summary, likelihood):
            yield joined
