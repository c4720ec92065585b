"""The edit families, one a file. A family takes a site and gives its mutations in any order."""

from collections.abc import Callable, Iterable

from regreen_experts.languages.python.edits.families import (
    adapting,
    arguments,
    borrowing,
    characters,
    comparisons,
    conditions,
    constants,
    guards,
    idioms,
    imports,
    insertions,
    likewise,
    names,
    normalising,
    off_by_one,
    operators,
    patterns,
    statements,
    tables,
    unwrapping,
    widening,
    wrapping,
)
from regreen_experts.languages.python.edits.site import Site
from regreen_experts.languages.shared.mutation import Idea

Family = Callable[[Site], Iterable[Idea]]

FAMILIES: tuple[tuple[Family, float], ...] = (
    (imports.mutations, 1.0),
    (widening.mutations, 0.3),
    (comparisons.mutations, 0.1),
    (operators.mutations, 0.1),
    (idioms.mutations, 0.1),
    (statements.mutations, 0.1),
    (arguments.mutations, 0.05),
    (off_by_one.mutations, 0.05),
    (names.mutations, 0.2),
    (constants.mutations, 0.05),
    (tables.mutations, 0.05),
    (unwrapping.mutations, 0.02),
    (conditions.mutations, 0.05),
    (guards.mutations, 0.1),
    (wrapping.mutations, 0.05),
    (patterns.mutations, 0.05),
    (insertions.mutations, 0.05),
    (likewise.mutations, 0.05),
    (characters.mutations, 0.02),
    (adapting.mutations, 0.02),
    (normalising.mutations, 0.02),
    (borrowing.mutations, 0.005),
)
"""Each with the weight of its best mutations, so that it is not worked until they are due."""
