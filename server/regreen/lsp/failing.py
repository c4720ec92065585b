"""One failing test, with all that is known of it, tied to the text that it ran on."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from regreen.api import (
    Basis,
    Cause,
    Failure,
    FailureGroup,
    Frame,
    LineValues,
    Run,
    Suspect,
    Symbol,
    file_of,
)
from regreen.lsp.known_cause import KnownCause, Moment
from regreen.lsp.places import Place
from regreen.lsp.view import View

_SUSPECTS = 5
_UNREADABLE = ("SyntaxError", "IndentationError", "TabError")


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
    basis: Basis = Basis()
    values: tuple[tuple[LineValues, Place], ...] = ()
    passing_test: str = ""
    """The test that gave the passing values."""
    broke: tuple[Place, Place] | None = None
    """The first and the last line of the user's edit that turned it red."""

    @property
    def file(self) -> str:
        known = self.symbol or self.place
        return known.file if known else file_of(self.test)

    @property
    def files(self) -> list[str]:
        places = [place for _, place in (*self.suspects, *self.values)] + [*(self.broke or ())]
        of_the_cause = self.cause.watched if self.cause else ()
        return [self.file, file_of(self.test), *(place.file for place in places), *of_the_cause]

    def is_like(self, other: "Failing") -> bool:
        ours, theirs = self.failure, other.failure
        return bool(ours and theirs and ours.message == theirs.message)

    def after(self, old: "Failing", view: View) -> "Failing":
        """This result, with what was known of the last one and still holds."""
        is_same_code = old.basis is self.basis
        is_kept = old.broke and (is_same_code or all(at.unedited(view) for at in old.broke))
        known = replace(self, broke=old.broke) if is_kept else self
        if not (is_same_code or old.is_like(self)):
            return known
        known = replace(known, values=old.values, passing_test=old.passing_test)
        if self.suspects:
            return known
        return replace(known, suspects=old.suspects, cause=self.cause or old.cause)

    def where(self, view: View) -> Symbol | int | None:
        """Today's line that failed, or else today's test. None if the test is gone."""
        codebase, own = view.codebase, file_of(self.test)
        if own != self.file and not (codebase.exists(own) or (codebase.root / own).is_dir()):
            return None
        line = self.place.now(view) if self.place else None
        if self.symbol is None:
            return (line or 1) if codebase.exists(self.file) else None
        outline = codebase.outline(self.file)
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
    return [
        replace(
            failing_of(moment.view, replace(f, message=moment.masked(f.message)), moment.basis),
            suspects=placed(moment.view, suspects.get(f.test, ())),
            cause=cause_of.get(f.test),
        )
        for f in run.failures
    ]


def placed(view: View, suspects: Sequence[Suspect]) -> tuple[tuple[Suspect, Place], ...]:
    """The first few, each tied to the text of its line."""
    return tuple((own, Place.of(view, own.symbol.file, own.line)) for own in suspects[:_SUSPECTS])


def without_stale_causes(failures: Iterable[Failing], view: View, edits: int) -> list[Failing]:
    holds: dict[int, bool] = {}

    def checked(failing: Failing) -> Failing:
        if (cause := failing.cause) and id(cause) not in holds:
            holds[id(cause)] = cause.holds(view, edits)
        return failing if not cause or holds[id(cause)] else replace(failing, cause=None)

    return list(map(checked, failures))


def failing_of(view: View, failure: Failure, basis: Basis) -> Failing:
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
        at = inside[0] if inside else Frame(symbol.file, symbol.name_line)
    else:
        symbol, at = None, _outside_a_test(view, failure)
    return Failing(failure.test, failure, symbol, Place.of(view, at.file, at.line), basis=basis)


def _outside_a_test(view: View, failure: Failure) -> Frame:
    """Code that can't be read is marked where it is, and so is what stops a whole folder."""
    file, frames, defined = file_of(failure.test), failure.frames, failure.place
    if failure.exception == "CompileError" and defined:
        file = defined.file
    elif frames and (failure.exception in _UNREADABLE or not view.codebase.exists(file)):
        file = frames[-1].file
    own = [frame for frame in (defined, *frames) if frame and frame.file == file]
    return own[-1] if own else Frame(file, 1)
