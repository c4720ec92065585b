"""Shows code to a model, and puts what it wrote into a file."""

from collections.abc import Sequence

from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.strategies.model.describe import shown as shown
from regreen_experts.symbols import Symbol


def suspect_at(symbol: Symbol, lines: Sequence[int] = ()) -> Suspect:
    """A task's target, in the form in which the repair's parts take it."""
    own = tuple(SuspectLine(line, 1.0) for line in lines or [symbol.name_line])
    return Suspect(symbol, 1.0, own, ())
