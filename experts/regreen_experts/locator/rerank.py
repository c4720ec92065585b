"""What the search teaches: a line where some edit turns the failing tests green is very suspect."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.suspect import Suspect, SuspectLine

_ODDS = 10.0
"""How much likelier a place becomes. A wrong edit can hide a fault from a caller or callee too."""


def reranked(
    sources: Sources, suspects: Sequence[Suspect], edits: Iterable[Edit]
) -> tuple[Suspect, ...]:
    """The suspects again, given the edits with which the failing tests passed."""
    places = {
        (file, len((sources.read(file).encode()[:start] + b".").splitlines()))
        for file, start in {(edit.file, edit.start) for edit in edits}
        if sources.exists(file)
    }
    raised = [_raised(suspect, places) for suspect in suspects]
    total = sum(suspect.score for suspect in raised)
    raised.sort(key=lambda suspect: -suspect.score)
    return tuple(replace(suspect, score=suspect.score / total) for suspect in raised)


def _raised(suspect: Suspect, places: set[tuple[str, int]]) -> Suspect:
    symbol = suspect.symbol
    edited = {
        n for file, n in places if file == symbol.file and symbol.line <= n <= symbol.end_line
    }
    if not edited:
        return suspect
    # An edit may lie on a line that is not seen to run, such as the rest of a long statement.
    nearest = {min(suspect.lines, key=lambda own: abs(own.line - n)).line for n in edited}
    odds = {own.line: own.score * (_ODDS if own.line in nearest else 1) for own in suspect.lines}
    ranked = sorted(odds, key=lambda line: -odds[line])
    best = next(line for line in ranked if line in nearest)
    return Suspect(
        symbol,
        suspect.score * _ODDS,
        tuple(SuspectLine(line, odds[line] / odds[ranked[0]]) for line in ranked),
        (f"an edit at line {best} turns the failing tests green", *suspect.reasons),
    )
