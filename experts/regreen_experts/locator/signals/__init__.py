"""The signals by which the locator ranks places. A place's score is the softmax of its clues.

A `Signal` is a weight and a function that gives each place a `Clue`. To add one, give it a file
here and a line in `FITTED`; `make bench-weights` fits the weights.

    clues = SIGNALS[0].read(context, places)
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

from regreen_experts.context.context import Context
from regreen_experts.locator.evidence import Clue, Site
from regreen_experts.locator.signals import (
    calls,
    changes,
    likeness,
    lines,
    past,
    spectrum,
    statements,
    traceback,
    values,
)


class Signal(Struct, frozen=True):
    read: Callable[[Context, Sequence[Site]], list[Clue]]
    weight: float
    line_weight: float = 0.0


FITTED = (
    Signal(spectrum.ochiai, 4.0, 2.0),
    Signal(spectrum.all_failures, 3.3),
    Signal(spectrum.seldom_run, 1.8),
    Signal(spectrum.turns, 0, 0.8),
    Signal(values.unusual, 2.4, 0.6),
    Signal(calls.has_logic, 2.5),
    Signal(calls.suspect_caller, 0.8),
    Signal(statements.failing_statement, 1.8, 1.3),
    Signal(likeness.to_test, 2.2, 0.2),
    Signal(likeness.to_message, 1.6),
    Signal(likeness.by_name, 1.1, 0.8),
    Signal(likeness.by_file, 0.8),
    Signal(traceback.position, 0.9),
    Signal(lines.length, 0, 2.7),
    Signal(lines.does_work, 0, 1.0),
    Signal(lines.lateness, 0, 1.3),
)
JUDGED = (
    Signal(traceback.error_line, 0.7, 2.0),
    Signal(spectrum.directness, 1.5),
    Signal(changes.recent, 9.0, 6.0),
    Signal(changes.undone, 8.0),
    Signal(past.cases, 1.5),
)
"""The real bugs can't weigh these: they are in functions, have no history, and are no typos."""
SIGNALS = FITTED + JUDGED
