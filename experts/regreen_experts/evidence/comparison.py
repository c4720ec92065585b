"""What a test's assertions really compared, in full, where a failure's message is shortened."""

from typing import Literal

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Run

Kind = Literal[
    "text", "bytes", "number", "constant", "name", "list", "tuple", "set", "mapping", "object",
    "other",
]  # fmt: skip
"""`name`: a class or a member of an enum. `other`: a value that no code can spell."""

Relation = Literal[
    "equal", "truth", "contains", "starts", "ends", "matches", "instance", "example", "other",
    "raises", "warns", "returns",
]  # fmt: skip
"""How an assertion ties the actual value to the expected one. `example` is a doctest's.

With `raises` and `warns` the test expected no such thing: `actual` is the class, and `expected` the
message. With `returns` it expected an error.
"""

PARTIAL: tuple[Relation, ...] = ("contains", "starts", "ends", "matches")
"""Those whose expected value is only a part of the actual one."""


class Datum(Struct, frozen=True):
    """A value from a test's process."""

    kind: Kind
    text: str = ""
    """A string's characters, or bytes as Latin-1. Else the value's spelling, or its class's."""
    items: tuple["Datum", ...] = ()
    keys: tuple["Datum", ...] = ()
    """Of a mapping's items. For an object, its fields' names or its arguments' positions."""
    module: str = ""
    """From which the test would have to import `text`."""
    is_default: bool = False
    """For a field of an object, whether it may be left out."""
    identity: int = 0
    """Tells apart the objects of one run that equal only themselves."""

    @property
    def is_string(self) -> bool:
        return self.kind in ("text", "bytes")

    def walk(self) -> list["Datum"]:
        return [self, *(each for part in (*self.keys, *self.items) for each in part.walk())]


class Comparison(Struct, frozen=True):
    """One evaluation of an assertion."""

    file: str
    site: int
    """The assertion's position among its file's. Its line, if it was not wrapped."""
    relation: Relation
    expected: Datum
    actual: Datum
    """Its parts that the test accepts, by a tolerance or a wildcard, are the expected ones."""
    test: str = ""
    """Empty if the runner does not tell."""
    held: bool = False
    """Those that held are recorded only if the relation is partial."""
    variables: dict[str, Datum] = {}
    """The test's parameters and variables."""
    rows: dict[str, int] = {}
    """For a parameter, the row of its table that the test runs with."""
    lines: tuple[int, ...] = ()
    """Those of the calls in this file that led to it."""
    constants: dict[str, dict[str, Datum]] = {}
    """For a named constant that was expected, those beside it that have an actual value."""
    crash: str = ""
    """An error that nobody raised on purpose, and that the actual value comes from."""


class Recording(Struct, frozen=True):
    run: Run
    comparisons: tuple[Comparison, ...] = ()
    snapshots: Patch = Patch()
    """What the snapshot tools wrote, on top of the patch that ran."""
