"""What the signals look at: the failures, and the places that they could come from."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Lines
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import test_symbol as test_symbol


class Site(Struct, frozen=True):
    """A symbol that could hold the fault."""

    symbol: Symbol
    failing: dict[int, set[str]]
    """The failing tests that ran or used each of its lines."""
    passing: dict[int, set[str]]
    used_at: frozenset[tuple[str, int]] = frozenset()
    """If it only ran at import, the lines where the failing tests use what it made."""

    @property
    def direct(self) -> bool:
        return not self.used_at

    def among(self, lines: Lines) -> set[int]:
        """Its lines that are among these, or that these use."""
        if self.direct:
            return lines.get(self.symbol.file, set()) & self.failing.keys()
        used = any(line in lines.get(file, ()) for file, line in self.used_at)
        return set(self.failing) if used else set()

    def texts(self, index: SymbolIndex) -> dict[int, str]:
        """The text of each line that the failing tests ran or used."""
        text = _numbered(index.text(self.symbol), self.symbol.line)
        return {line: text.get(line, "") for line in self.failing}


@lru_cache(maxsize=1024)
def _numbered(text: str, first: int) -> dict[int, str]:
    return dict(enumerate(split_lines(text), first))


def by_line(sites: Sequence[Site]) -> dict[tuple[str, int], int]:
    """For each line of a function that the tests ran, the position of its site."""
    direct = ((at, site.symbol) for at, site in enumerate(sites) if site.direct)
    return {(symbol.file, line): at for at, symbol in direct for line in symbol.lines}


Evidence = Context


class Clue(Struct, frozen=True):
    """What one signal says of one site."""

    strength: float
    """From 0 to 1."""
    reason: str = ""
    lines: dict[int, float] = {}
    """From 0 to 1, for the lines that it singles out."""
