"""Cuts a reply's code into definitions. A method may stand there without its class."""

import re
from collections.abc import Iterator

from regreen_experts.core.sources import split_lines
from regreen_experts.languages.shared.replies.curly.rules import CurlyRules
from regreen_experts.languages.shared.replies.lines import indent_of
from regreen_experts.languages.shared.replies.reply import Piece
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.outline import outline_of

_FRAME_NAMES = ("_", "_A")
_REMARK = re.compile(r"\s*(//|/\*|\*[ /]|\*$|# |$)")
_GOES_ON = re.compile(r"\s*([)\]{}?:+|&]|\.\w)")
_PREFIX = re.compile(r"\s*(#\[.*\]|@[\w.]+(\(.*\))?)\s*$")
_MOST_ENDS = 12


def pieces_in(rules: CurlyRules, code: str, label: str) -> Iterator[tuple[Piece, list[Piece]]]:
    """Each statement, with the members that it defines."""
    lines, start = split_lines(rules.code_in(code)), 0
    while start < len(lines):
        if _REMARK.match(lines[start]):
            label, start = label + lines[start], start + 1
            continue
        ends = list(_ends(lines, start))
        whole = (e for e in ends[:_MOST_ENDS] if rules.parses("".join(lines[start:e])))
        end = next(whole, ends[0])
        yield from _pieces(rules, "".join(lines[start:end]), label)
        start = end


def _ends(lines: list[str], start: int) -> Iterator[int]:
    """The rows before which a statement may end, to judge by the indentation."""
    rows = [row for row in range(start, len(lines)) if not _REMARK.match(lines[row])]
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        if following is None or not (
            len(indent_of(lines[following])) > len(indent_of(lines[start]))
            or _GOES_ON.match(lines[following])
            or _PREFIX.match(lines[row])
        ):
            yield row + 1


def _pieces(rules: CurlyRules, code: str, label: str) -> Iterator[tuple[Piece, list[Piece]]]:
    frame, root = rules.framed(code)
    lines, outline = split_lines(frame % code), outline_of(rules.language, "", frame % code)
    symbols = [symbol for symbol in outline.symbols if symbol.name not in _FRAME_NAMES]

    def piece(symbol: Symbol) -> Piece:
        own = "".join(lines[symbol.line - 1 : symbol.end_line])
        owner = "" if symbol.owner in _FRAME_NAMES else symbol.owner
        is_function, parses = symbol.kind == "function", rules.parses(own)
        is_member = rules.is_member(own, frame)
        return Piece(symbol.short_name, own, is_function, owner, label, parses, is_member)

    if outline.is_test_line(2):
        return
    if not symbols:
        yield Piece("", code, False, "", label, not root.has_error), []
    for outer in symbols:
        inside = [s for s in symbols if _holds(outer, s)]
        if not any(_holds(other, outer) for other in symbols):
            # A member that shares a line with its class can't be taken out as whole lines.
            members = [s for s in inside if outer.line < s.line and s.end_line < outer.end_line]
            yield piece(outer), [piece(s) for s in members if not outline.is_test_line(s.line)]


def _holds(outer: Symbol, inner: Symbol) -> bool:
    return inner.name.startswith(f"{outer.name}.") and outer.line <= inner.line <= outer.end_line
