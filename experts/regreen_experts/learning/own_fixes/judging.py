"""The notes on an edit that made tests pass, and on the edits that were given up on the way."""

import re
from collections.abc import Iterable, Iterator

from regreen_experts.core.sources import split_lines
from regreen_experts.core.words import first_line, listed
from regreen_experts.evidence.results import Run
from regreen_experts.learning.lines import cause_in, code, size
from regreen_experts.learning.own_fixes.difference import Difference, committed
from regreen_experts.learning.own_fixes.growth import is_growth
from regreen_experts.learning.own_fixes.state import Red, State, Try
from regreen_experts.notes.anchors import anchor_of
from regreen_experts.notes.diffs import anchors_of
from regreen_experts.notes.failures import distinct
from regreen_experts.notes.recollection import WITNESS
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.vcs.git import Git
from regreen_experts.vcs.history import shape_of
from regreen_memory import CAUSE, FIX, REASON, TRIED, Hunk, Note, body_of
from regreen_memory.masking import Gate

SOURCE = "own fix"

_MOST_LINES = 30
_MOST_SYMBOLS = 3
_MOST_REJECTIONS = 3
_GLUE = re.compile(r"\W*(?:else|try|finally)?\W*")


class OwnFix:
    """The change between the version on which some tests failed and the one on which they pass."""

    def __init__(
        self,
        state: State,
        gate: Gate,
        index: SymbolIndex,
        git: Git,
        run: Run,
        reds: dict[str, Red],
        version: str,
    ) -> None:
        self._gate = gate
        self._state, self._index, self._git, self._run, self._reds = state, index, git, run, reds
        self._first = next(iter(reds.values()))
        self._difference = self._between(self._first.version, version)

    def notes(self) -> list[Note]:
        if not self._difference.hunks:
            return []
        is_regression = any(red.is_regression for red in self._reds.values())
        if not is_regression and is_growth(
            self._git, self._difference, self._reds, self._state.growing
        ):
            return []
        tries = {each.after: each for red in self._reds.values() for each in red.tries}
        rejections = [note for each in tries.values() if (note := self._rejection(each))]
        return [*rejections[-_MOST_REJECTIONS:], *self._case()]

    def _case(self) -> Iterator[Note]:
        hunks, symbols = self._difference.hunks, self._difference.symbols
        by_regreen = any(red.by_regreen for red in self._reds.values())
        if by_regreen or not symbols or not _is_small(hunks) or self._is_undo():
            return
        tests = listed([f"`{test.partition('::')[2] or test}`" for test in self._reds])
        sections = {CAUSE: cause_in(hunks), FIX: f"Your own edit, which made {tests} pass."}
        symptoms = distinct(red.symptom for red in self._reds.values())
        yield Note(
            kind="case",
            title=_summary(hunks),
            body=body_of("", sections, hunks=hunks, symptoms=symptoms),
            source=SOURCE,
            anchors=tuple(
                anchor
                for anchor in anchors_of(self._index, self._difference.patch, applied=True)
                if any((s.file, s.name) == (anchor.file, anchor.symbol) for s in symbols)
            ),
        )

    def _rejection(self, tried: Try) -> Note | None:
        attempt = self._between(tried.before, tried.after)
        if any(attempt.after.outline(change.file).has_errors for change in attempt.patch.changes):
            return None
        hunks, symbols = [], []
        for hunk in attempt.hunks:
            symbol = self._index.outline(hunk.file).named(hunk.symbol)
            if symbol and self._is_undone(hunk, symbol):
                hunks.append(hunk)
                symbols.append(symbol)
        if not hunks or not _is_small(hunks):
            return None
        return Note(
            kind="rejected_solution",
            title=_summary(hunks),
            body=body_of(
                "",
                {TRIED: "", REASON: f"You tried this and took it back. {tried.reason}"},
                hunks=hunks,
                diff_under=TRIED,
                symptoms=[self._first.symptom],
            ),
            # A test turned it down, not a person, so that a repair may try it on other code.
            environment={WITNESS: self._first.symptom.test},
            source=SOURCE,
            anchors=tuple(dict.fromkeys(anchor_of(self._index, symbol) for symbol in symbols)),
        )

    def _is_undone(self, hunk: Hunk, symbol: Symbol) -> bool:
        """An edit of which a line stays was a step towards the fix."""
        old, new, before, today = (
            _lines(hunk.file, lines)
            for lines in (
                hunk.removed,
                hunk.added,
                hunk.before,
                split_lines(self._index.text(symbol)),
            )
        )
        if own := {line for line in new - before if not _GLUE.fullmatch(line)}:
            return today.isdisjoint(own)
        return bool(old - new) and old <= today

    def _is_undo(self) -> bool:
        """Going back to the last commit mends a slip, or gives up; neither is worth a case."""
        return all(
            shape_of(symbol.file, committed(self._git, self._index, symbol))
            == shape_of(symbol.file, self._index.text(symbol))
            for symbol in self._difference.symbols
        )

    def _between(self, before: str, after: str) -> Difference:
        return Difference(
            self._index,
            self._state.patch(before, after, self._index, self._gate),
            self._run.imported,
        )


def _lines(file: str, lines: Iterable[str]) -> set[str]:
    return {code(file, line) for line in lines} - {""}


def _is_small(hunks: list[Hunk]) -> bool:
    """In a larger change, nothing tells which part mattered."""
    lines = sum(len(hunk.removed) + len(hunk.added) for hunk in hunks)
    places = {(hunk.file, hunk.symbol) for hunk in hunks if hunk.symbol}
    return lines <= _MOST_LINES and len(places) <= _MOST_SYMBOLS


def _summary(hunks: list[Hunk]) -> str:
    hunk = max(hunks, key=lambda hunk: (size(hunk) > 0, bool(hunk.symbol)))
    kept = {""} | _lines(hunk.file, hunk.removed) & _lines(hunk.file, hunk.added)
    old, new = (
        first_line("\n".join(line for line in lines if code(hunk.file, line) not in kept), 60)
        for lines in (hunk.removed, hunk.added)
    )
    place = hunk.symbol or hunk.file
    if old and new:
        return f"Change `{old}` to `{new}` in {place}"
    if old or new:
        return f"Add `{new}` to {place}" if new else f"Remove `{old}` from {place}"
    return f"Rearrange the lines of {place}"
