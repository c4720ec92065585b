"""`regreen watch` with no terminal: plain lines, each said once."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

from regreen import api
from regreen.cli.output import stderr, stdout
from regreen.cli.watch import sections
from regreen.cli.watch.board import Board

_MOST_FAILURES, _MOST_WITH_VALUES = 10, 3


class Log:
    def __init__(self) -> None:
        self._out = stdout()
        self._said: set[object] = set()
        self._changed: list[str] | None = None
        self._counts: object = None
        self._warned = 0

    def opened(self) -> AbstractContextManager[None]:
        return nullcontext()

    def show(self, board: Board) -> None:
        if board.changed is not self._changed:
            self._begin(board.changed)
        for warning in board.warnings[self._warned :]:
            stderr().line("warning: ", board.masked(warning))
        self._warned = len(board.warnings)
        self._show_failures(board)
        is_over = board.is_whole or not board.doing
        if is_over and (counts := (board.counts, board.error, board.gaps)) != self._counts:
            self._counts = counts
            sections.show_counts(self._out, board)
        sys.stdout.flush()

    def _begin(self, changed: list[str]) -> None:
        self._changed = changed
        # Any other file may be this very log, so only a new result is worth a line.
        if code := [file for file in changed if api.language_name(file)]:
            self._said, self._counts = set(), None
            self._out.line(f"\n{api.listed(code)} changed.")

    def _show_failures(self, board: Board) -> None:
        out = self._out
        self._said -= {own for own in self._said if isinstance(own, str)} - board.failures.keys()
        tests = list(islice((t for t in board.failures if t not in board.stale), _MOST_FAILURES))
        for test in filter(self._is_new, tests):
            sections.show_failure(out, board, board.failures[test])
        for test in tests:
            if (cause := board.causes.get(test)) and self._is_new(("cause", cause.explanation)):
                sections.show_cause(out, board, cause)
            if (broke := board.broke(test)) and self._is_new((broke.file, broke.line)):
                sections.show_edit(out, board, broke)
        # The values of the suspects' lines come last.
        for test in tests[:_MOST_WITH_VALUES] if board.prepared or not board.doing else ():
            if test in board.values and self._is_new(("values", test)):
                out.line(f"In {board.masked(test)}:")
                sections.show_values(out, board, board.values[test])
        if (repair := board.prepared) and self._is_new(repair.patch):
            flag = " --update-tests" * (repair.side == "tests")
            sections.show_answer(out, board, repair, f"(regreen fix{flag} --apply)")

    def _is_new(self, what: object) -> bool:
        is_new = what not in self._said
        self._said.add(what)
        return is_new
