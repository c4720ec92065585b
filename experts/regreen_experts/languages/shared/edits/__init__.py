"""What the edit rules of every language are written with.

A rule takes an `EditSite`, which is one suspect's code in its `ParsedModule`, and yields mutations.
It names itself, and the facts that hold of each edit. `weights` says what they are worth:

    for code in site.nodes("true"):
        yield site.replace("constants.flip", code, "False")

Rules are grouped in families, such as `comparisons`. `rules` has the parts that Python shares with
the languages that are served by `curly`, and `adapter.EditRules` is all that the search sees.
"""

from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.mutation import (
    Idea,
    LazyMutations,
    Mutation,
    shares,
    strongest,
)
from regreen_experts.languages.shared.words import brief, likeness

__all__ = [
    "NOTHING",
    "Code",
    "Idea",
    "LazyMutations",
    "Mutation",
    "brief",
    "likeness",
    "shares",
    "strongest",
]
