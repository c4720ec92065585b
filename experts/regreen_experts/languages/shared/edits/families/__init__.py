"""The edit families, one a file. A family takes a site and gives its mutations in any order.

No two families make the same change in other words. Nothing can show that two edits behave alike
in these languages, so the second would be taken for a rival.
"""

from collections.abc import Callable, Iterable

from regreen_experts.languages.shared.edits.families import (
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
from regreen_experts.languages.shared.edits.site import Site
from regreen_experts.languages.shared.mutation import Idea

Family = Callable[[Site], Iterable[Idea]]

FOR_TYPES: tuple[Family, ...] = (names.mutations, arguments.mutations, wrapping.mutations)
"""Those that can mend code which does not compile."""
FAMILIES: tuple[Family, ...] = (
    *FOR_TYPES,
    comparisons.mutations,
    operators.mutations,
    off_by_one.mutations,
    constants.mutations,
    idioms.mutations,
    statements.mutations,
    guards.mutations,
)
