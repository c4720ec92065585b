"""The search's mutations for a few lines of code, with no test run."""

import textwrap
from itertools import islice
from pathlib import Path

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage, Failure, Frame, Value, Visit
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.symbols import Symbol, SymbolIndex


def visit(failing, **arguments):
    values = {name: Value(type(value).__name__, repr(value)) for name, value in arguments.items()}
    return Visit(f"test_{failing}", failing, values, values, None)


def patches(text, error="AssertionError: ", line=None, visits=(), others=None):
    """Each mutation and the text that it makes. The suspect is the last definition, and an
    exception escapes through `line`, by default the last."""
    sources = Sources(Path("no such folder"), {"shop.py": text, **(others or {})})
    index = SymbolIndex(sources)
    last = len(text.splitlines())
    symbols = index.outline("shop.py").symbols
    symbol = symbols[-1] if symbols else Symbol("shop.py", "<module>", "constant", 1, last, 1, 0)
    lines = tuple(SuspectLine(at, 1.0) for at in range(symbol.line, symbol.end_line + 1))
    exception, _, message = error.partition(": ")
    failure = Failure("test_shop.py::test", exception, message, (Frame("shop.py", line or last),))
    suspects = (Suspect(symbol, 1.0, lines, ()),)
    problem = Context(index, None, (failure,), suspects, Coverage(), {symbol: list(visits)})
    for mutation in MutationQueue(mutations_for(problem)).above():
        yield mutation, Patch.of(sources, mutation.edits).laid_over(sources).read("shop.py")


def check(before, after, within=30, **clues):
    """`after` is among the first mutations of `before`."""
    before, after = (textwrap.dedent(text).strip("\n") + "\n" for text in (before, after))
    rank = next(
        (at for at, (_, text) in enumerate(patches(before, **clues)) if text == after), None
    )
    assert rank is not None, [m.summary for m, _ in islice(patches(before, **clues), 10)]
    assert rank < within, rank
