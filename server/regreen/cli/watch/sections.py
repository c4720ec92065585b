"""The parts of what `regreen watch` shows, on a terminal or in a log."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from rich.text import Text

from regreen import api
from regreen.cli.output import Stream, text
from regreen.cli.views import message_lines, show_diff
from regreen.cli.watch.board import Board

_MOST_EDITED, _MOST_VALUED = 3, 8
_LONGEST_CODE = 200


def show_counts(out: Stream, board: Board) -> None:
    counts = board.counts
    told = ", ".join(
        f"{counts[end]} {end}" for end in ("failed", "passed", "skipped") if counts[end]
    )
    if board.error:
        out.line(text(f"{out.mark('✗')} The tests did not run", "bold red"))
        out.line(board.masked(board.error), indent=2)
    elif board.doing and not board.is_whole:
        # The other results are those of the last snapshot.
        if failed := len(board.failures.keys() - board.stale):
            out.line(text(f"{out.mark('✗')} {failed} failed", "bold red"), " so far")
        else:
            out.line(text(f"{out.mark('·')} Testing", "bold"))
    elif board.failures:
        out.line(text(f"{out.mark('✗')} {told}", "bold red"))
    elif counts["passed"]:
        out.line(text(f"{out.mark('✓')} {told}", "bold green"))
    else:
        out.line(text(f"! {told or 'No test was found'}", "bold yellow"))
    for gap in board.gaps:
        out.line(text(board.masked(gap), "yellow"), indent=2)


def show_failure(out: Stream, board: Board, failure: api.Failure) -> None:
    colour = "dim" if failure.test in board.stale else "red"
    out.line(text(board.masked(failure.test), "bold"), label=text(f"{out.mark('✗')} ", colour))
    for line in message_lines(out, failure.exception, board.masked(failure.message)):
        out.line(text(line, colour), indent=4)
    if failure.frames and failure.test not in board.stale:
        out.line(text(f"{failure.frames[-1].file}:{failure.frames[-1].line}", "cyan"), indent=4)


def show_cause(out: Stream, board: Board, cause: api.Cause) -> None:
    out.line(text("Cause", "bold"))
    out.line(cause.explanation, indent=2)
    for step in cause.next_steps:
        out.line(step, label=text("  Next: ", "bold"))


def show_edit(out: Stream, board: Board, broke: api.Broke) -> None:
    out.line(text("Your edit", "bold"), "  ", text(f"{broke.file}:{broke.line}", "cyan"))
    for line in range(broke.line, broke.end_line + 1)[:_MOST_EDITED]:
        _show_code(out, board, broke.file, line)


def show_suspect(out: Stream, board: Board, suspect: api.Suspect) -> None:
    place = text(f"{suspect.symbol.file}:{suspect.line}", "cyan")
    out.line(text("Most suspect", "bold"), "  ", place, "  ", suspect.symbol.name)


def show_values(out: Stream, board: Board, shown: api.Shown) -> None:
    lines = sorted(shown.lines[:_MOST_VALUED], key=lambda own: (own.file, own.line))
    if not lines:
        return
    has_passing = shown.passing_test and any(own.passing for own in lines)
    beside = f"  beside those of {board.masked(api.test_name(shown.passing_test))}, which passes"
    out.line(text("Values", "bold"), text(beside if has_passing else "", "dim"))
    for file, own in groupby(lines, lambda each: each.file):
        out.line(text(file, "cyan"), indent=2)
        for each in own:
            _show_code(out, board, file, each.line)
            out.line(_named(each.failing, "yellow"), label=text(f"{out.mark('✗'):>8} ", "red"))
            if each.passing:
                out.line(_named(each.passing, "dim"), label=text(f"{out.mark('✓'):>8} ", "green"))


def show_answer(out: Stream, board: Board, repair: api.Repair, how: str) -> None:
    """`how` says what the user does to get it."""
    title = api.offers_of(repair)[0].action + ("" if repair.is_proved else " (doubtful)")
    colour = "bold green" if repair.is_proved else "bold yellow"
    out.line(text(title, colour), text(f"  {how}", "dim"))
    show_diff(out, board.masked(repair.patch.diff(context=0)))


def _show_code(out: Stream, board: Board, file: str, line: int) -> None:
    code = board.masked(board.codebase.line(file, line)).strip() if board.codebase else ""
    label = text(f"{line:>6} {out.mark('│')} ", "dim")
    out.line(text(api.clip(code, _LONGEST_CODE), exact=True), label=label)


def _named(values: Iterable[api.Named], style: str) -> Text:
    told = ", ".join(f"{own.name} = {own.text}" for own in values)
    return text(re.sub(r"[\n\t]", " ", told), style, exact=True)
