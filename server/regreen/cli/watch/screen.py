"""`regreen watch` on a terminal: one failure at a time, drawn anew as news comes."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Group, RenderableType
from rich.live import Live
from rich.text import Text

from regreen import api
from regreen.cli.output import Stream, stdout, text
from regreen.cli.watch import sections
from regreen.cli.watch.board import Board

_KEYS = {"f": "fix", "u": "update tests", "n": "next", "p": "previous", "a": "run all", "q": "quit"}


class _Page(Stream):
    """Keeps its rows instead of printing them."""

    def __init__(self) -> None:
        super().__init__(sys.stdout)
        self.rows: list[RenderableType] = []

    def row(self, content: RenderableType) -> None:
        if isinstance(content, Text):
            content.no_wrap, content.overflow = True, "crop"
        self.rows.append(content)


class Screen:
    def __init__(self) -> None:
        self._live: Live | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Afterwards the terminal shows what it did before."""
        console = stdout().console
        self._live = Live(
            console=console,
            screen=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with self._live:
            yield

    def show(self, board: Board) -> None:
        assert self._live is not None
        body, foot = _Page(), _Page()
        _show_body(body, board)
        _show_foot(foot, board)
        room = max(1, self._live.console.height - len(foot.rows))
        if len(body.rows) > room:
            # Blank lines go first, and then the values, which come last.
            rows = [row for row in body.rows if str(row)]
            more = [text(body.mark("…"), "dim")] if len(rows) > room > 1 else []
            body.rows = [*rows[: room - len(more)], *more]
        blank = [Text()] * (room - len(body.rows))
        self._live.update(Group(*body.rows, *blank, *foot.rows), refresh=True)


def _show_body(out: Stream, board: Board) -> None:
    sections.show_counts(out, board)
    for warning in board.warnings[-2:]:
        out.line(text("warning: ", "bold yellow"), board.masked(warning))
    if board.error or (failure := board.chosen) is None:
        return
    test, count = failure.test, len(board.failures)
    out.line()
    if count > 1:
        out.line(text(f"Failure {board.number} of {count}", "dim"))
    sections.show_failure(out, board, failure)
    if cause := board.causes.get(test):
        out.line()
        sections.show_cause(out, board, cause)
    if broke := board.broke(test):
        out.line()
        sections.show_edit(out, board, broke)
    elif suspect := board.suspects.get(test):
        out.line()
        sections.show_suspect(out, board, suspect)
    if repair := board.answer_to(test):
        out.line()
        key = "u" if repair.side == "tests" else "f"
        sections.show_answer(out, board, repair, f"ready: press {key}")
    if shown := board.values.get(test):
        out.line()
        sections.show_values(out, board, shown)


def _show_foot(out: Stream, board: Board) -> None:
    if board.note:
        out.line(board.masked(board.note))
    changed = f" {api.listed(board.changed)} changed." if board.changed else ""
    doing = f"{board.doing}{out.mark('…')}" if board.doing else f"Waiting for a change.{changed}"
    out.row(text(" ".join(board.masked(doing).split()), "dim"))
    count = len(board.failures)
    keys = [key for key in _KEYS if key in "aq" or count > (key in "np")]
    row = Text()
    for key in keys:
        entry = Text.assemble(text(key, "bold"), f" {_KEYS[key]}  ")
        if row and len(row) + len(entry) - 2 > out.console.width:
            out.row(row)
            row = Text()
        row += entry
    out.row(row)
