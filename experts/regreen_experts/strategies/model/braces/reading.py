"""Places the pieces of a reply in a language with braces."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.context.context import Context
from regreen_experts.core.sources import split_lines
from regreen_experts.languages.shared.edits.errors.unknown import unknown_names
from regreen_experts.languages.shared.edits.module import Project
from regreen_experts.strategies.model.blocks import Block
from regreen_experts.strategies.model.braces import additions, layout
from regreen_experts.strategies.model.braces.pieces import pieces_in
from regreen_experts.strategies.model.passage import Passage, Span
from regreen_experts.strategies.model.reading import Reading
from regreen_experts.strategies.model.syntax import Piece

_IMPORT = re.compile(r"\s*(import\b(?!\(|\.)|use \w|(const|let|var) [^=]+= require\()")
_NAME = re.compile(r"[\w$#]+")


class BracedReading(Reading):
    def __init__(self, context: Context, passages: Sequence[Passage], literal: bool) -> None:
        super().__init__(context, passages, literal)
        self._module = Project(context.index).module

    def finish(self) -> dict[Span, str]:
        if not self._changes:
            self._take_renamed()
        changes = dict(self._changes)
        for span, text in self._helpers():
            changes[span] = changes.get(span, "") + text
        for file in dict.fromkeys([self._passages[0].span.file, *(span.file for span in changes)]):
            lines = split_lines(self._module(file).text)
            for span in sorted((span for span in changes if span.file == file), reverse=True):
                lines[span.start : span.end] = [changes[span]]
            added = additions.add_imports(self._module(file), "".join(lines), self._imports)
            for span, text in reversed(list(added)):
                if not any(map(span.overlaps, changes)):
                    changes[span] = text + changes.get(span, "")
        return changes

    def _pieces(self, block: Block) -> Iterator[Piece]:
        shown = {passage.suspect.symbol.short_name for passage in self._passages}
        for piece, members in pieces_in(self._language, block.code, block.label):
            if not piece.parses and not members:
                self.complaint = "The code in your last reply has a syntax error."
            if _IMPORT.match(piece.code):
                self._imports.append(piece.code)
            elif members and piece.name not in shown and self._symbols(piece.name):
                yield from members
            else:
                yield piece

    def _is_replaced_whole(self, symbol_kind: str, span: Span) -> bool:
        """A struct or an interface is, but a class may have methods that the reply left out."""
        symbols = self._problem.index.outline(span.file).symbols
        inside = (
            s for s in symbols if s.kind == "function" and span.start + 1 < s.line <= span.end
        )
        is_shown = any(passage.span == span for passage in self._passages)
        return symbol_kind == "function" or is_shown or not any(inside)

    def _rewritten(self, span: Span, code: str) -> str:
        module, old = self._module(span.file), span.text(self._problem)
        return layout.rewrite(module.language, old, code, module.step, literal=self._literal)

    def _missed(self) -> set[str]:
        return {name for f in self._problem.failures for name in unknown_names(f.message)}

    def _helpers(self) -> Iterator[tuple[Span, str]]:
        """The new definitions that the new code uses, or that the failure says are not there."""
        waiting = {piece.name: piece for piece in self._unplaced if piece.parses}
        users = [(span, set(_NAME.findall(text))) for span, text in self._changes.items()]
        users.append((self._passages[0].span, self._missed()))
        for span, names in users:
            module = self._module(span.file)
            known = {use.name for use in self._problem.index.references(span.file)}
            known -= self._missed()
            for name in sorted((names & waiting.keys()) - known):
                piece = waiting.pop(name)
                # A reply may quote a local variable, which is no new constant.
                declares = rf"\b(const|let|var|int|long|double|String) {re.escape(name)}\b"
                if piece.is_function or not re.search(declares, self._changes.get(span, "")):
                    users.append((span, set(_NAME.findall(piece.code))))
                    yield additions.add_definition(module, span, piece)
