"""The search's edits, used as faults that a good test would notice."""

from itertools import islice

from regreen_experts.context.context import Context
from regreen_experts.runners.session import Trial
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for

_FAMILIES = ("comparisons", "operators", "off_by_one", "constants", "unwrapping")
"""Those whose edits give a wrong result more often than they crash or change nothing."""
_MOST = 20


def mutants_of(context: Context) -> list[Trial]:
    queue = MutationQueue(mutations_for(context, _FAMILIES), warn=lambda message: None)
    return list(islice((each.edits for each in queue.above() if not each.slow), _MOST))
