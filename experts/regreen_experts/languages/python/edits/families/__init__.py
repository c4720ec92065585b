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

FAMILIES = (
    imports,
    widening,
    comparisons,
    operators,
    idioms,
    statements,
    arguments,
    off_by_one,
    names,
    constants,
    tables,
    unwrapping,
    conditions,
    guards,
    wrapping,
    patterns,
    insertions,
    likewise,
    characters,
    adapting,
    normalising,
    borrowing,
)
