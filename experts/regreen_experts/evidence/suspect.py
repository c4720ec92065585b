"""What the locator finds."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from regreen_experts.symbols import Symbol
from regreen_experts.symbols.statements import MODULE


class SuspectLine(Struct, frozen=True):
    line: int
    score: float
    """From 0 to 1, within its suspect."""


class Suspect(Struct, frozen=True):
    symbol: Symbol
    """A function, a constant, or `<module>` for a statement outside any definition."""
    score: float
    """The estimated chance that the fault is here."""
    lines: tuple[SuspectLine, ...]
    """The lines that a failing test ran, best first. Never empty."""
    reasons: tuple[str, ...]

    @property
    def line(self) -> int:
        return self.lines[0].line

    @property
    def label(self) -> str:
        """What a sentence calls it. A statement has no name, so it goes by its place."""
        is_named = self.symbol.name != MODULE
        return self.symbol.name if is_named else f"{self.symbol.file}:{self.line}"


def distinct(suspects: Iterable[Suspect]) -> list[Suspect]:
    """Each place once, with its best score, for a list that joins the suspects of some groups."""
    best: dict[Symbol, Suspect] = {}
    for suspect in suspects:
        if suspect.symbol not in best or suspect.score > best[suspect.symbol].score:
            best[suspect.symbol] = suspect
    return list(best.values())


def suspect_at(symbol: Symbol, lines: Sequence[int] = ()) -> Suspect:
    """A task's target, in the form in which the repair's parts take it."""
    own = tuple(SuspectLine(line, 1.0) for line in lines or [symbol.name_line])
    return Suspect(symbol, 1.0, own, ())
