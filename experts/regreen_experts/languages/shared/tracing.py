"""What the engine asks of a language whose runner records exactly which statements ran."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from regreen_experts.core.patch import Change, Edit
from regreen_experts.evidence.results import Coverage
from regreen_experts.symbols import Symbol, SymbolIndex


class ImportTimeWork(Protocol):
    """The code that ran before any test did, such as constants and what filled them."""

    def used_by(self, symbol: Symbol, lines: Sequence[int]) -> Iterator[tuple[int, set[Symbol]]]:
        """For each of the lines that ran in a symbol, the work at import that it depends on."""

    def lines_of(self, symbol: Symbol) -> list[int]:
        """Those that ran at import."""


class Tracing(Struct, frozen=True):
    import_time_work: Callable[[SymbolIndex, Coverage], ImportTimeWork]
    new_statements: Callable[[Change], Iterator[range]]
    """The lines of each new statement in a function; for a compound one, of its header."""
    cut_short: Callable[[SymbolIndex, Symbol, bool], Edit]
    """The edit by which a function at once raises, if the flag is set, or else returns nothing."""
