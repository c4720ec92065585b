"""The signals by which the locator ranks places. A place's score is the softmax of its clues.

A `Signal` is a weight and a function that gives each place a `Clue`. To add one, give it a file
here and a line in `SIGNALS`; `make bench-weights` fits the weights.

    clues = SIGNALS[0].read(context, places)
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.locator.signals import changes, likeness, past, spectrum, statements, traceback


class Signal(Struct, frozen=True):
    read: Callable[[Context, Sequence[Site]], list[Clue]]
    weight: float
    line_weight: float = 0.0


SIGNALS = (
    Signal(spectrum.ochiai, 3.9, 3.5),
    Signal(spectrum.mass, 4.5),
    Signal(spectrum.decisions, 0.9, 1.9),
    Signal(statements.failing_statement, 2.7, 1.0),
    Signal(likeness.to_test, 1.4, 0.5),
    Signal(likeness.same_names, 2.2),
    Signal(likeness.to_message, 0.6, 0.2),
    Signal(likeness.by_name, 1.9),
    Signal(traceback.position, 1.3, 2.3),
    # These are set by judgement: the real bugs are all in functions, and have no history.
    Signal(spectrum.directness, 1.5),
    Signal(changes.recent, 9.0, 6.0),
    Signal(changes.undone, 6.0),
    Signal(past.cases, 1.5),
)
