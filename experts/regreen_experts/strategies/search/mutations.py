"""The mutations for some failures, whatever the languages of their suspects."""

from collections.abc import Container, Iterator

from regreen_experts.evidence.located import Located
from regreen_experts.languages.adapter import adapter_of
from regreen_experts.languages.shared.mutation import LazyMutations


def mutations_for(located: Located, only: Container[str] = ()) -> Iterator[LazyMutations]:
    """`only` names the families to use, if not all."""
    files = [suspect.symbol.file for suspect in located.suspects]
    # A file that does not compile may have no suspect.
    files += [failure.frames[-1].file for failure in located.failures if failure.frames]
    for adapter in dict.fromkeys(filter(None, map(adapter_of, files))):
        yield from adapter.edits.mutations(located, only)
