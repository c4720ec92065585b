"""The mutations for a problem, whatever the languages of its suspects."""

from collections.abc import Iterator

from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.languages.python import edits as python
from regreen_experts.languages.shared import edits as tree
from regreen_experts.languages.shared.mutation import LazyMutations
from regreen_experts.symbols import family_of


def seams(context: Context) -> Iterator[LazyMutations]:
    own = tuple(s for s in context.suspects if family_of(s.symbol.file) == "python")
    yield from python.seams(replace(context, index=context.index.only("python"), suspects=own))
    yield from tree.seams(context)
