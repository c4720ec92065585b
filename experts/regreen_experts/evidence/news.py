"""What is found out about the tests of one snapshot while the work goes on."""

from collections.abc import Iterable

from msgspec import Struct

from regreen_experts.core.events import Found
from regreen_experts.evidence.results import Run, file_of, is_within
from regreen_experts.evidence.suspect import Suspect


class Tested(Found, frozen=True):
    """Some results, which replace any earlier ones of the same tests."""

    run: Run
    whole: tuple[str, ...] = ()
    """Files, or "." for the suite, that have no tests and no failures but those in `run`."""

    def outdates(self, known: Iterable[str]) -> list[str]:
        """Of these, the files that now have results, and all that `whole` speaks for."""
        ran_in = set(map(file_of, self.run.outcomes))
        return [t for t in known if t in ran_in or any(is_within(t, own) for own in self.whole)]


class SuspectsFound(Found, frozen=True):
    """Where a repair is about to look for the fault behind these tests, best first."""

    tests: tuple[str, ...]
    suspects: tuple[Suspect, ...]


class Named(Struct, frozen=True):
    name: str
    """A variable or a field as the line spells it, or `return` for what the line returned."""
    text: str
    """On one short line."""
    full: str


class LineValues(Struct, frozen=True):
    """What a line's names held after it last ran."""

    file: str
    line: int
    failing: tuple[Named, ...]
    passing: tuple[Named, ...] = ()


class Shown(Struct, frozen=True):
    """A failing test's values. They replace any that were shown for it before."""

    test: str
    lines: tuple[LineValues, ...]
    passing_test: str = ""
    """The test that gave the passing values."""


class Broke(Struct, frozen=True):
    """The lines of the user's edit that turned these tests red. Each test has one such place."""

    tests: tuple[str, ...]
    file: str
    line: int
    end_line: int
