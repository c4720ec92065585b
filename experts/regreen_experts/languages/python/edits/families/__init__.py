"""The edit families, one a file. Each has `mutations(site)`, which yields in any order.

`comparisons.mutations`, for example, yields `n >= 5` for `n > 5`. `syntax` is apart from the rest:
it takes a file that does not parse.
"""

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

FAMILIES = {
    imports: 1.0,
    widening: 0.3,
    comparisons: 0.1,
    operators: 0.1,
    idioms: 0.1,
    statements: 0.1,
    arguments: 0.05,
    off_by_one: 0.05,
    names: 0.2,
    constants: 0.05,
    tables: 0.05,
    unwrapping: 0.02,
    conditions: 0.05,
    guards: 0.1,
    wrapping: 0.05,
    patterns: 0.05,
    insertions: 0.05,
    likewise: 0.05,
    characters: 0.02,
    adapting: 0.02,
    normalising: 0.02,
    borrowing: 0.005,
}
"""Each with the weight of its best mutations, so that it is not worked until they are due."""
