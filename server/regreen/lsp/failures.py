"""The tests of one project that are known to fail, and where they are while the user types."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from regreen.api import (
    Cause,
    Change,
    Failure,
    FailureGroup,
    Hunk,
    Run,
    Suspect,
    Symbol,
    file_of,
    function_id,
    is_within,
)
from regreen.lsp.known_cause import KnownCause, Moment
from regreen.lsp.view import View

_SUSPECTS = 5


class Place(Struct, frozen=True):
    """A line of the text that the tests ran on."""

    file: str
    line: int
    text: str

    def now(self, view: View) -> int | None:
        """Today's number of that line; None if it was deleted."""
        at, shift = self.line - 1, 0
        for hunk in _hunks(self.text, view.codebase.text(self.file)):
            if hunk.start > at:
                break
            if at < hunk.end:
                within = min(at - hunk.start, len(hunk.lines) - 1)
                return hunk.start + shift + within + 1 if hunk.lines else None
            shift += len(hunk.lines) - (hunk.end - hunk.start)
        return self.line + shift


@lru_cache(maxsize=16)
def _hunks(before: str, after: str) -> list[Hunk]:
    return [] if before == after else Change("", before, after).hunks()


class Failing(Struct, frozen=True):
    test: str
    failure: Failure | None = None
    """None if it failed in the user's own last run, or in a run of ours that has not ended."""
    symbol: Symbol | None = None
    """Its definition, which may be in a base class. A doctest or a broken file has none."""
    place: Place | None = None
    """The line that failed."""
    suspects: tuple[tuple[Suspect, Place], ...] = ()
    cause: KnownCause | None = None

    @property
    def file(self) -> str:
        known = self.symbol or self.place
        return known.file if known else file_of(self.test)

    @property
    def files(self) -> list[str]:
        of_the_cause = self.cause.watched if self.cause else ()
        return [self.file, *(place.file for _, place in self.suspects), *of_the_cause]

    def is_like(self, other: "Failing") -> bool:
        ours, theirs = self.failure, other.failure
        return bool(ours and theirs and ours.message == theirs.message)

    def where(self, view: View) -> Symbol | int | None:
        """Today's line that failed, or else today's test. None if the test is gone."""
        line = self.place.now(view) if self.place else None
        if self.symbol is None:
            return (line or 1) if view.codebase.exists(self.file) else None
        outline = view.codebase.outline(self.file)
        symbol = outline.named(self.symbol.name)
        if symbol is None:
            # Half-typed code may hide a test that is still there.
            return (line or self.symbol.name_line) if outline.has_errors else None
        return line if line and symbol.name_line < line <= symbol.end_line else symbol


def failing_in(
    moment: Moment, run: Run, groups: Sequence[FailureGroup] = (), causes: Sequence[Cause] = ()
) -> list[Failing]:
    """A run's failures, each with its own suspects and cause, tied to the text of that moment."""
    suspects = {f.test: group.suspects for group in groups for f in group.failures}
    known = (KnownCause.of(cause, moment) for cause in causes if cause.name != "unknown")
    cause_of = {test: cause for cause in known for test in cause.tests}
    found = (_failing(moment.view, f, suspects.get(f.test, ())[:_SUSPECTS]) for f in run.failures)
    return [replace(each, cause=cause_of.get(each.test)) for each in found]


def without_stale_causes(failures: Iterable[Failing], view: View, edits: int) -> list[Failing]:
    holds: dict[int, bool] = {}

    def checked(failing: Failing) -> Failing:
        if (cause := failing.cause) and id(cause) not in holds:
            holds[id(cause)] = cause.holds(view, edits)
        return failing if not cause or holds[id(cause)] else replace(failing, cause=None)

    return list(map(checked, failures))


def _failing(view: View, failure: Failure, suspects: Sequence[Suspect]) -> Failing:
    defined = failure.place
    symbol = view.codebase.outline(defined.file).at(defined.line) if defined else None
    # Not every runner says where a test is, and two JavaScript tests may share a line.
    if not symbol or symbol.titles:
        symbol = view.codebase.test_symbol(failure.test) or symbol
    if symbol and symbol.kind == "function" and failure.phase != "collect":
        inside = [
            frame
            for frame in failure.frames
            if frame.file == symbol.file and symbol.line <= frame.line <= symbol.end_line
        ]
        file, line = symbol.file, inside[0].line if inside else symbol.name_line
    else:
        # The test of a compile error may be a folder, and its place is often in the source.
        is_compiled = failure.exception == "CompileError"
        symbol, file = None, defined.file if defined and is_compiled else file_of(failure.test)
        own = [frame for frame in (defined, *failure.frames) if frame and frame.file == file]
        line = own[-1].line if own else 1
    text = view.codebase.text
    placed = tuple((s, Place(s.symbol.file, s.line, text(s.symbol.file))) for s in suspects)
    return Failing(failure.test, failure, symbol, Place(file, line, text(file)), placed)


class Failures:
    """Changed on the loop only. A copy of it goes to the background as a list."""

    def __init__(self) -> None:
        self._known: dict[str, Failing] = {}
        self._listed: set[str] = set()

    def __iter__(self) -> Iterator[Failing]:
        return iter(self._known.values())

    def __len__(self) -> int:
        return len(self._known)

    def to_run(self, view: View) -> list[str]:
        """Forget the tests that are gone, and name the rest without parameters, which change."""
        self.remove(each.test for each in self if each.where(view) is None)
        return list(dict.fromkeys(map(function_id, self._known)))

    def add(self, found: Iterable[Failing]) -> None:
        self._known.update((each.test, each) for each in found)

    def remove(self, tests: Iterable[str]) -> list[Failing]:
        return [self._known.pop(test) for test in list(tests) if test in self._known]

    def ran(self, asked: Sequence[str], run: Run, found: Iterable[Failing]) -> None:
        """Take in one of our own runs of the tests `asked`, or with none of all."""
        collected = set(map(file_of, run.outcomes))
        # A run that looked for no suspects leaves those that the same failure had, and its cause.
        found = [
            replace(each, suspects=old.suspects, cause=each.cause or old.cause)
            if not each.suspects and (old := self._known.get(each.test)) and old.is_like(each)
            else each
            for each in found
        ]
        self.remove(
            test
            for test in self._known
            if test in run.outcomes
            or test in collected
            or (run.complete and run.outcomes and is_among(test, asked))
        )
        self.add(found)

    def explained(self, found: Iterable[Failing]) -> None:
        """Take in causes, with the tests that were not yet known to fail."""
        self.add(replace(self._known.get(each.test, each), cause=each.cause) for each in found)

    def listed(self, last_failed: Sequence[Failing]) -> None:
        """Take in the runner's own list. Only what changed in it is news: we may know better."""
        before, self._listed = self._listed, {each.test for each in last_failed}
        self.remove(before - self._listed)
        self.add([e for e in last_failed if e.test not in before and e.test not in self._known])


def is_among(test: str, asked: Sequence[str]) -> bool:
    return not asked or any(is_within(test, one) for one in asked)
