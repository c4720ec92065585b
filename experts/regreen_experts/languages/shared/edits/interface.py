"""The small edits that the search may try in one language."""

from collections.abc import Container, Iterator
from typing import Protocol

from regreen_experts.evidence.located import Located
from regreen_experts.languages.shared.edits import LazyMutations


class EditRules(Protocol):
    def mutations(self, located: Located, only: Container[str] = ()) -> Iterator[LazyMutations]:
        """For the suspects and errors in this language. `only` names the families, if not all."""
