"""Special cases that the code may have forgotten, each as a `Case` with a weight.

`finder.Cases` gathers them for a statement: from the `variables` and the values that they held,
from the hazards of the statement itself, and from precedents in the file. For `items[0]`, one
is `Case(holds="not items", fails="items", subject="items")`.
"""

from msgspec import Struct


class Case(Struct, frozen=True):
    holds: str
    fails: str
    """The opposite condition."""
    subject: str = ""
    """The value that it is about."""
