"""Cuts a reply's code into definitions. A method may stand there without its class."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.core.sources import split_lines
from regreen_experts.strategies.model.syntax import Piece, indent_of
from regreen_experts.symbols import Language, Symbol, parse
from regreen_experts.symbols.outline import outline_of

_FRAMES = {
    "javascript": ("\n%s", "class _ {\n%s\n}", "_ = {\n%s\n}"),
    "java": ("class _A {\n%s\n}", "\n%s", "enum _A {\n%s\n}"),
    "go": ("\n%s", "const (\n%s\n)"),
    "rust": ("\n%s",),
}
"""What may stand around a piece. Each moves it down by one row."""
_FRAME_NAMES = ("_", "_A")
_REMARK = re.compile(r"\s*(//|/\*|\*[ /]|\*$|# |$)")
_GOES_ON = re.compile(r"\s*([)\]{}?:+|&]|\.\w)")
_PREFIX = re.compile(r"\s*(#\[.*\]|@[\w.]+(\(.*\))?)\s*$")
_SCRIPT = re.compile(r"(?s)<script\b.*?>\s*?\n(.*?)(?:</script|\Z)")
_MOST_ENDS = 12


def framed(language: Language, code: str) -> tuple[str, Node]:
    """The code within a frame in which it parses, if there is one, and its tree."""
    texts = [frame % code for frame in _FRAMES[language.family]]
    trees = ((text, parse(language, text).root_node) for text in texts)
    plain = (f"\n{code}", parse(language, f"\n{code}").root_node)
    return next((own for own in trees if not own[1].has_error), plain)


def pieces_in(language: Language, code: str, label: str) -> Iterator[tuple[Piece, list[Piece]]]:
    """Each statement, with the members that it defines."""
    if language.name == "vue":
        code = "".join(_SCRIPT.findall(code)) or code
    lines, start = split_lines(code), 0
    while start < len(lines):
        if _REMARK.match(lines[start]):
            label, start = label + lines[start], start + 1
            continue
        ends = list(_ends(lines, start))
        whole = (e for e in ends[:_MOST_ENDS] if _parses(language, "".join(lines[start:e])))
        end = next(whole, ends[0])
        yield from _pieces(language, "".join(lines[start:end]), label)
        start = end


def _parses(language: Language, code: str) -> bool:
    return not framed(language, code)[1].has_error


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


def _pieces(language: Language, code: str, label: str) -> Iterator[tuple[Piece, list[Piece]]]:
    text, root = framed(language, code)
    lines, outline = split_lines(text), outline_of(language, "", text)
    symbols = [symbol for symbol in outline.symbols if symbol.name not in _FRAME_NAMES]
    is_member = not text.startswith(("\n", "const"))

    def piece(symbol: Symbol) -> Piece:
        own = "".join(lines[symbol.line - 1 : symbol.end_line])
        owner = "" if symbol.owner in _FRAME_NAMES else symbol.owner
        is_function, parses = symbol.kind == "function", _parses(language, own)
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
