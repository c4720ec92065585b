"""What the signals look at: the failures, and the places that they could come from."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.results import Coverage, Failure, Lines
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import test_symbol as test_symbol
from regreen_experts.vcs.history import History

PastCases = Callable[[Symbol], Sequence[str]]
"""The titles of the cases that were fixed in a symbol, newest first."""


def no_cases(symbol: Symbol) -> Sequence[str]:
    return ()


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


class Evidence(Struct, frozen=True):
    index: SymbolIndex
    history: History
    failures: Sequence[Failure]
    coverage: Coverage
    last_passed: dict[str, str] = {}
    """The commit at which a failing test was last seen to pass."""
    past_cases: PastCases = no_cases
    cures: dict[Symbol, tuple[str, ...]] = {}
    """The failing tests that pass when the latest change to a function is undone."""
    inferred: bool = False
    """Whether the coverage comes from the index's references, and not from a run."""

    @property
    def since(self) -> str:
        """The commit at which most of the failing tests last passed, if that is known."""
        commits = [self.last_passed[f.test] for f in self.failures if f.test in self.last_passed]
        return max(dict.fromkeys(commits), key=commits.count, default="")

    def lines(self, site: Site) -> dict[int, str]:
        """The text of each line that the failing tests ran or used."""
        text = dict(enumerate(split_lines(self.index.text(site.symbol)), site.symbol.line))
        return {line: text.get(line, "") for line in site.failing}


class Clue(Struct, frozen=True):
    """What one signal says of one site."""

    strength: float
    """From 0 to 1."""
    reason: str = ""
    lines: dict[int, float] = {}
    """From 0 to 1, for the lines that it singles out."""
