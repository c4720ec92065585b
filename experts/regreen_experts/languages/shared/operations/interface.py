"""What a language's folder has as `OPERATIONS` in its `operations`."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from regreen_experts.evidence.operation import Operation
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.difference import Difference
from regreen_experts.symbols import SymbolIndex

Reader = Callable[[Difference], Iterable[Operation]]


class Operations(Struct, frozen=True):
    codebase: Callable[[SymbolIndex], Codebase]
    readers: tuple[Reader, ...] = ()
    """For the operations that only this language has."""
