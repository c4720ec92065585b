"""Chooses the lines that a model is shown for a suspect."""

import re
from typing import Literal

from msgspec import structs

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.readers import language_in, reader_of
from regreen_experts.languages.shared.replies.lines import (
    block_at,
    rows_around,
    statements,
    with_lf,
)
from regreen_experts.languages.shared.replies.passage import Passage, Span
from regreen_experts.models import count_tokens
from regreen_experts.symbols import parse

_AROUND = 12


def passage_of(context: Context, suspect: Suspect) -> Passage:
    symbol, row = suspect.symbol, suspect.line - 1
    text = context.index.sources.read(symbol.file)
    kind: Literal["definition", "statement", "broken"]
    language = language_in(symbol.file)
    if (broken := _syntax_error_row(context, symbol.file)) is not None:
        kind, rows = (
            "broken",
            _around(split_lines(text), broken, reader_of(language).function_start),
        )
    elif re.sub(r"[$#]", "_", symbol.name).isidentifier() or "." in symbol.name:
        kind, rows = "definition", (symbol.line - 1, symbol.end_line)
    else:
        tops = statements(parse(language, text).root_node)
        kind, rows = "statement", rows_around(tops, row) or (row, row + 1)
    span = Span(symbol.file, *rows)
    return Passage(suspect, span, language, kind, with_lf(span.text(context.index)))


def cut_down(context: Context, passage: Passage, tokens: int) -> Passage:
    """The passage's first line and those nearest to its suspect lines, within `tokens`."""
    lines = split_lines(with_lf(passage.span.text(context.index)))
    ran = [(at.line - 1 - passage.span.start, at.score) for at in passage.suspect.lines[:40]]
    head = max(0, passage.suspect.symbol.name_line - 1 - passage.span.start)

    def distance(row: int) -> float:
        return -1 if row == head else min((abs(row - at) + 1) / (s + 0.05) for at, s in ran)

    kept = set()
    for row in sorted(range(len(lines)), key=distance):
        lines[row] = lines[row] if len(lines[row]) < 400 else lines[row][:400] + "…\n"
        tokens -= count_tokens(lines[row]) + 1
        if tokens < 0:
            break
        kept.add(row)
    gap = f"{passage.language.comment} [lines not shown]\n"
    text = "".join(
        line if row in kept else gap
        for row, line in enumerate(lines)
        if row in kept or row - 1 in kept
    )
    return structs.replace(passage, text=text, has_gaps=True)


def _syntax_error_row(context: Context, file: str) -> int | None:
    reader, outline = reader_of(language_in(file)), context.index.outline(file)
    for failure in context.failures:
        is_here = failure.frames and failure.frames[-1].file == file
        if is_here and reader.is_syntax_error(failure, outline):
            return failure.frames[-1].line - 1
    return None


def _around(lines: list[str], row: int, head: re.Pattern[str]) -> tuple[int, int]:
    row = max(0, min(row, len(lines) - 1))
    for at in range(row, max(-1, row - 3 * _AROUND), -1):
        if head.match(lines[at]) and (rows := block_at(lines, at))[1] > row:
            return rows[0], min(rows[1], row + 3 * _AROUND)
    return max(0, row - _AROUND), min(len(lines), row + _AROUND // 2)
