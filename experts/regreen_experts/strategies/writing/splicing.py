"""Shows code to a model, and puts what it wrote into a file."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.sources import Sources, line_end, split_lines
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.strategies.model.describe import headed
from regreen_experts.strategies.model.passage import Span, with_lf
from regreen_experts.symbols import Symbol, SymbolIndex


def suspect_at(symbol: Symbol, lines: Sequence[int] = ()) -> Suspect:
    """A task's target, in the form in which the repair's parts take it."""
    own = tuple(SuspectLine(line, 1.0) for line in lines or [symbol.name_line])
    return Suspect(symbol, 1.0, own, ())


def shown(index: SymbolIndex, symbols: Iterable[Symbol]) -> str:
    parts = []
    for symbol in symbols:
        owner = symbol.name.rpartition(".")[0]
        parts.append(headed(symbol.file, owner, with_lf(index.text(symbol))))
    return "\n".join(parts)


def spliced(sources: Sources, file: str, changes: Sequence[tuple[Span, str]]) -> Patch:
    """Insertions at one place keep their order, and come before a replacement there."""
    text = sources.read(file)
    lines = split_lines(text)
    offsets = [0, *accumulate(len(line.encode()) for line in lines)]
    edits = [Edit(file, offsets[span.start], offsets[span.end], new) for span, new in changes]
    is_open = bool(text) and not text.endswith(("\n", "\r"))
    if is_open and any(span.start == len(lines) for span, _ in changes):
        edits.insert(0, Edit(file, offsets[-1], offsets[-1], line_end(text)))
    return Patch.of(sources, edits)
