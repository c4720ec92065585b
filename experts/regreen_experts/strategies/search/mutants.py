"""The search's edits, used as faults that a good test would notice."""

from itertools import islice

from regreen_experts.context.context import Context
from regreen_experts.languages.python import edits as python
from regreen_experts.runners.session import Trial
from regreen_experts.strategies.search.mutation_queue import MutationQueue

_FAMILIES = ("comparisons", "operators", "off_by_one", "constants", "unwrapping")
"""Those whose edits give a wrong result more often than they crash or change nothing."""
_MOST = 20


def mutants_of(context: Context) -> list[Trial]:
    space = MutationQueue(python.seams(context, _FAMILIES), warn=lambda message: None)
    return list(islice((each.edits for each in space.above() if not each.slow), _MOST))
