"""Stretches of a file: those that a model is shown, and those that its reply replaces."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from regreen_experts.core.patch import Edit, Patch
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.symbols import Language, Symbol, SymbolIndex


class Span(Struct, frozen=True, order=True):
    """Lines `start` up to `end` of a file, counted from 0."""

    file: str
    start: int
    end: int

    def lines(self, index: SymbolIndex) -> list[str]:
        return split_lines(index.sources.read(self.file))[self.start : self.end]

    def text(self, index: SymbolIndex) -> str:
        return "".join(self.lines(index))

    def overlaps(self, other: "Span") -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end

    def edit(self, index: SymbolIndex, text: str) -> Edit:
        """The edit that puts `text` in place of these lines."""
        start = len(Span(self.file, 0, self.start).text(index).encode())
        return Edit(self.file, start, start + len(self.text(index).encode()), text)


Replacement = tuple[Span, str]
"""Some lines with their new text. An empty span is an insertion."""


class Passage(Struct, frozen=True):
    """The code that a model is shown for a suspect, and may rewrite."""

    suspect: Suspect
    span: Span
    language: Language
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


def span_of(symbol: Symbol) -> Span:
    return Span(symbol.file, symbol.line - 1, symbol.end_line)


def is_shown(span: Span, passages: Sequence[Passage]) -> bool:
    return any(span.overlaps(passage.span) for passage in passages)


def patch_of(index: SymbolIndex, file: str, changes: Sequence[Replacement]) -> Patch:
    """Insertions at one place keep their order, and come before a replacement there."""
    text, edits = index.sources.read(file), [span.edit(index, new) for span, new in changes]
    size, is_open = len(text.encode()), bool(text) and not text.endswith(("\n", "\r"))
    if is_open and any(edit.start == size for edit in edits):
        edits.insert(0, Edit(file, size, size, line_end(text)))
    return Patch.of(index.sources, edits)
