"""The edit families, one a file. Each has `mutations(site)`, which yields in any order.

`comparisons.mutations`, for example, yields `n >= 5` for `n > 5`. No two families make the same
change in other words: nothing can show that two edits behave alike in these languages, so the
second would be taken for a rival.
"""

from regreen_experts.languages.shared.edits.curly.families import (
    arguments,
    comparisons,
    constants,
    guards,
    idioms,
    names,
    off_by_one,
    operators,
    statements,
    wrapping,
)

FOR_TYPES = (names, arguments, wrapping)
"""Those that can mend code which does not compile."""
FAMILIES = (*FOR_TYPES, comparisons, operators, off_by_one, constants, idioms, statements, guards)
