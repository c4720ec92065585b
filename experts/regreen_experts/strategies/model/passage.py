"""The stretch of a file that a model is shown for a suspect, and may rewrite."""

import re
from typing import Literal

from msgspec import Struct, structs

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.models import count_tokens
from regreen_experts.strategies.model import syntax
from regreen_experts.symbols import parse

_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
_AROUND = 12
_DEF = re.compile(r"\s*(async )?def ")
_OPENS = re.compile(r"\s*(?!(if|for|while|switch|match|try|else|do)\b)\w.*\(.*\{\s*$")


class Span(Struct, frozen=True, order=True):
    """Lines `start` up to `end` of a file, counted from 0."""

    file: str
    start: int
    end: int

    def lines(self, context: Context) -> list[str]:
        return split_lines(context.index.sources.read(self.file))[self.start : self.end]

    def text(self, context: Context) -> str:
        return "".join(self.lines(context))

    def overlaps(self, other: "Span") -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end


class Passage(Struct, frozen=True):
    suspect: Suspect
    span: Span
    kind: Literal["definition", "statement", "broken"]
    text: str
    """As it is shown: with LF line ends, and perhaps shortened."""
    has_gaps: bool = False
    """Code was left out, so the model can't write it whole."""

    @property
    def name(self) -> str:
        if self.kind == "definition":
            return self.suspect.symbol.name
        return f"line {self.suspect.line}"


def passage_of(context: Context, suspect: Suspect) -> Passage:
    symbol, row = suspect.symbol, suspect.line - 1
    text = context.index.sources.read(symbol.file)
    kind: Literal["definition", "statement", "broken"]
    language = syntax.language_in(symbol.file)
    if (broken := _syntax_error_row(context, symbol.file)) is not None:
        head = _DEF if language is syntax.PYTHON else _OPENS
        kind, rows = "broken", _around(split_lines(text), broken, head)
    elif re.sub(r"[$#]", "_", symbol.name).isidentifier() or "." in symbol.name:
        kind, rows = "definition", (symbol.line - 1, symbol.end_line)
    else:
        spans = map(syntax.rows_of, syntax.statements(parse(language, text).root_node))
        kind, rows = "statement", next((s for s in spans if s[0] <= row < s[1]), (row, row + 1))
    span = Span(symbol.file, *rows)
    return Passage(suspect, span, kind, with_lf(span.text(context)))


def with_lf(text: str) -> str:
    return "".join(line.rstrip("\r\n") + "\n" for line in split_lines(text))


def with_short_docstring(text: str) -> str:
    """A definition with only its docstring's first paragraph. The rest is put back in a fix."""
    nodes = syntax.statements(syntax.tree(text))
    docstring = syntax.docstring_of(nodes[0]) if nodes else None
    if docstring is None:
        return text
    lines, (start, end) = split_lines(text), syntax.rows_of(docstring)
    blank = next((row for row in range(start + 1, end) if not lines[row].strip()), end)
    keep = min(blank, start + 3)
    quotes = "'''" if "'''" in lines[end - 1] else '"""'
    if end - keep < 2 or quotes not in lines[start]:
        return text
    return "".join([*lines[:keep], f"{syntax.indent_of(lines[start])}{quotes}\n", *lines[end:]])


def cut_down(context: Context, passage: Passage, tokens: int) -> Passage:
    """The passage's first line and those nearest to its suspect lines, within `tokens`."""
    lines = split_lines(with_lf(passage.span.text(context)))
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
    gap = f"{syntax.language_in(passage.span.file).comment} [lines not shown]\n"
    text = "".join(
        line if row in kept else gap
        for row, line in enumerate(lines)
        if row in kept or row - 1 in kept
    )
    return structs.replace(passage, text=text, has_gaps=True)


def block_at(lines: list[str], row: int) -> tuple[int, int]:
    """The rows of the block that starts at a row, by indentation, for a file that can't parse."""
    depth, end = len(syntax.indent_of(lines[row])), row + 1
    for at in range(row + 1, len(lines)):
        if lines[at].strip():
            closes = lines[at].lstrip().startswith((")", "]", "}"))
            if len(syntax.indent_of(lines[at])) <= depth and not closes:
                break
            end = at + 1
    return row, end


def _syntax_error_row(context: Context, file: str) -> int | None:
    for failure in context.failures:
        place = failure.frames[-1] if failure.frames else None
        # A syntax error that the code itself raises or causes has a function around it.
        at_top = place is not None and not place.function.isidentifier()
        is_broken = failure.exception in _SYNTAX_ERRORS and at_top
        if syntax.language_in(file) is not syntax.PYTHON:
            is_built = failure.exception != "CompileError" and failure.phase != "collect"
            is_broken = not is_built and context.index.outline(file).has_errors
        if is_broken and place and place.file == file:
            return place.line - 1
    return None


def _around(lines: list[str], row: int, head: re.Pattern[str]) -> tuple[int, int]:
    row = max(0, min(row, len(lines) - 1))
    for at in range(row, max(-1, row - 3 * _AROUND), -1):
        if head.match(lines[at]) and (rows := block_at(lines, at))[1] > row:
            return rows[0], min(rows[1], row + 3 * _AROUND)
    return max(0, row - _AROUND), min(len(lines), row + _AROUND // 2)
