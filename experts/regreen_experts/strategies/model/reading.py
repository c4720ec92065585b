"""What reading a reply is in any language: each piece goes where its name and its code fit."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from msgspec import structs

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.strategies.model import snippets, syntax
from regreen_experts.strategies.model.blocks import Block, Unusable
from regreen_experts.strategies.model.describe import span_of
from regreen_experts.strategies.model.passage import Passage, Span
from regreen_experts.strategies.model.syntax import Piece
from regreen_experts.symbols import Symbol, is_test_code

_ALIKE = 0.5


class Reading(ABC):
    def __init__(self, context: Context, passages: Sequence[Passage], literal: bool) -> None:
        self._problem = context
        self._passages = passages
        self._literal = literal
        self._changes: dict[Span, str] = {}
        self._imports: list[str] = []
        self._language = syntax.language_in(passages[0].span.file)
        self._unplaced: list[Piece] = []
        self.complaint = "Your last reply had no corrected code from above."

    def read(self, block: Block) -> None:
        try:
            if pairs := snippets.snippets_in(block.code):
                placed = [snippets.place_snippet(self._problem, self._passages, *p) for p in pairs]
                for span, text in placed:
                    self._change(span, text)
                return
            for passage in self._passages:
                if passage.kind == "broken" and (
                    found := snippets.place_in_broken(self._problem, passage, block.code)
                ):
                    self._change(*found)
                    return
        except Unusable as error:
            self.complaint = str(error)
            return
        for piece in self._pieces(block):
            if home := self._home(piece):
                self._replace(home, piece)
            elif piece.name:
                self._unplaced.append(piece)

    @abstractmethod
    def finish(self) -> dict[Span, str]:
        """The changes, with the helpers and imports that they need."""

    @abstractmethod
    def _pieces(self, block: Block) -> Iterator[Piece]: ...

    @abstractmethod
    def _rewritten(self, span: Span, code: str) -> str: ...

    @abstractmethod
    def _missed(self) -> set[str]:
        """The names that the failure says are not there."""

    def _is_replaced_whole(self, symbol_kind: str, span: Span) -> bool:
        return symbol_kind != "class"

    def _nested(self, passage: Passage, name: str) -> Iterator[Span]:
        """The functions of this name inside a passage, which are no symbols."""
        return iter(())

    def _symbols(self, name: str) -> list[Symbol]:
        files = dict.fromkeys(passage.span.file for passage in self._passages)
        outlines = map(self._problem.index.outline, files)
        return [symbol for one in outlines for symbol in one.symbols if symbol.short_name == name]

    def _home(self, piece: Piece) -> Span | None:
        """The lines of which this piece is a new version."""
        context, options = self._problem, []
        symbols = self._symbols(piece.name)
        if piece.is_function and not symbols:
            named = context.index.definitions(piece.name)
            symbols = [s for s in named if s.file in piece.label and not is_test_code(s.file)]
        for symbol in symbols:
            is_whole = self._is_replaced_whole(symbol.kind, span_of(symbol))
            is_test = context.index.outline(symbol.file).is_test_line(symbol.line)
            if (symbol.kind == "function") == piece.is_function and is_whole and not is_test:
                owner = symbol.name.rpartition(".")[0].rpartition(".")[2]
                if not piece.owner or piece.owner == owner:
                    told = bool(owner and re.search(rf"\b{re.escape(owner)}\b", piece.label))
                    options.append((span_of(symbol), 0.1 * told))
        for passage in self._passages:
            if passage.kind == "statement" and not options and not self._is_quoted(passage, piece):
                options.append((passage.span, -0.1))
            elif piece.is_function:
                options += [(span, 0) for span in self._nested(passage, piece.name)]
        best = None
        for span, bonus in options:
            likeness = syntax.likeness(span.text(context), piece.code, self._language)
            shown = bonus >= 0 and any(span.overlaps(passage.span) for passage in self._passages)
            # Code that the model never saw, it can only have guessed at.
            if shown or likeness >= _ALIKE:
                score = likeness + bonus + 0.15 * shown + 0.2 * (span.file in piece.label)
                best = max(best or (score, span), (score, span))
        return best[1] if best else None

    def _is_quoted(self, passage: Passage, piece: Piece) -> bool:
        lines = split_lines(self._problem.index.sources.read(passage.span.file))
        return {*map(str.strip, split_lines(piece.code))} <= {*map(str.strip, lines)}

    def _replace(self, span: Span, piece: Piece) -> None:
        try:
            if not piece.parses:
                raise Unusable(f"`{piece.name}` in your last reply has a syntax error.")
            self._change(span, self._rewritten(span, piece.code))
        except Unusable as error:
            self.complaint = str(error)

    def _change(self, span: Span, text: str) -> None:
        """Of two versions the later counts, unless it only quotes the original."""
        if text == span.text(self._problem):
            urge = " The code has a bug: change it." if self._problem.failures else ""
            self.complaint = f"Your last reply changed nothing.{urge}"
        else:
            self._changes = {s: t for s, t in self._changes.items() if not s.overlaps(span)}
            self._changes[span] = text

    def _take_renamed(self) -> None:
        scored = [
            (syntax.likeness(passage.text, piece.code, self._language), at, passage)
            for at, piece in enumerate(self._unplaced)
            for passage in self._passages
            if piece.is_function
            and passage.suspect.symbol.kind == "function"
            and passage.kind == "definition"
            and piece.name not in self._missed()
        ]
        if scored and (best := max(scored, key=lambda score: score[:2]))[0] >= _ALIKE:
            piece, name = self._unplaced.pop(best[1]), best[2].suspect.symbol.short_name
            code = re.sub(rf"\b{re.escape(piece.name)}(?=\s*\()", name, piece.code)
            self._replace(best[2].span, structs.replace(piece, name=name, code=code))
