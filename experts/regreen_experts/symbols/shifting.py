"""A large file's outline from that of a text which differs within one function, at its cost."""

from collections import deque

from msgspec.structs import replace

from regreen_experts.core.patch import shared_lines
from regreen_experts.symbols.languages import Language
from regreen_experts.symbols.outline import Outline, Symbol, outline_of

_LARGE = 20_000
"""Characters."""
_recent: deque[tuple[str, list[str], Outline]] = deque(maxlen=8)


def keep_for_shifting(file: str, text: str, outline: Outline) -> None:
    if len(text) >= _LARGE and not outline.has_errors:
        _recent.appendleft((file, text.split("\n"), outline))


def shifted(language: Language, file: str, text: str) -> Outline | None:
    """None if no recent text is that near."""
    if len(text) < _LARGE or language.code_spans:
        return None
    lines = text.split("\n")
    known = ((old, outline) for own, old, outline in tuple(_recent) if own == file)
    return next(filter(None, (_shifted(language, *each, lines) for each in known)), None)


def _shifted(
    language: Language, old: list[str], outline: Outline, new: list[str]
) -> Outline | None:
    if old == new:
        return outline
    head = shared_lines(old, new)
    tail = shared_lines(old[head:][::-1], new[head:][::-1])
    function, growth = outline.at(head), len(new) - len(old)
    if not (function and function.kind == "function"):
        return None
    if head < function.name_line or len(old) - tail > function.end_line:
        return None
    before, after = _frame(outline, function, old)
    was, now = (
        outline_of(language, function.file, "\n".join([*before, *lines, *after, ""]))
        for lines in (
            old[function.line - 1 : function.end_line],
            new[function.line - 1 : function.end_line + growth],
        )
    )
    end = len(before) + len(function.lines)
    is_whole = any((own.name, own.end_line) == (function.name, end) for own in was.symbols)
    if not is_whole or was.has_errors or was.imports or now != _moved(was, end, growth):
        return None
    return _moved(outline, function.end_line, growth)


def _frame(outline: Outline, function: Symbol, lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines of the classes around a function, without their other members."""
    outer = next(own for own in outline.symbols if function.line in own.lines)
    others = (own for own in outline.symbols if function.line not in own.lines)
    kept = set(outer.lines).difference(*(own.lines for own in others if own.line in outer.lines))
    return (
        [lines[at - 1] for at in sorted(kept) if at < function.line],
        [lines[at - 1] for at in sorted(kept) if at > function.end_line],
    )


def _moved(outline: Outline, end: int, growth: int) -> Outline:
    """With the function that ended at `end` longer by `growth` lines."""
    if not growth:
        return outline

    def start(line: int) -> int:
        return line + growth * (line > end)

    def moved(own: Symbol) -> Symbol:
        line, name_line = start(own.line), start(own.name_line)
        return replace(own, line=line, name_line=name_line, end_line=own.end_line + growth)

    return Outline(
        tuple(own if own.end_line < end else moved(own) for own in outline.symbols),
        tuple(replace(own, line=start(own.line)) for own in outline.imports),
        outline.has_errors,
        tuple(range(start(own.start), start(own.stop)) for own in outline.test_lines),
    )
