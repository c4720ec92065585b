"""Places the pieces of a reply, with their helpers and imports, in code with curly braces."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.located import Located
from regreen_experts.languages.shared.edits.curly.module import CurlyProject
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.languages.shared.replies.curly import layout
from regreen_experts.languages.shared.replies.curly.pieces import pieces_in
from regreen_experts.languages.shared.replies.curly.rules import CurlyRules
from regreen_experts.languages.shared.replies.lines import indent_of, rows_around
from regreen_experts.languages.shared.replies.passage import Passage, Replacement, Span, span_of
from regreen_experts.languages.shared.replies.placer import Placer
from regreen_experts.languages.shared.replies.reply import SYNTAX_ERROR, Block, Piece
from regreen_experts.languages.shared.words import names_matching
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.outline import outline_of, references_in

_IMPORT = re.compile(r"\s*(import\b(?!\(|\.)|use \w|(const|let|var) [^=]+= require\()")
_COMMENT_OR_ATTRIBUTE = re.compile(r"\s*(//(?!!)|/\*|\*[ /]|\*\s*$|#\[|@)")


class CurlyPlacer(Placer):
    def __init__(
        self, rules: type[CurlyRules], located: Located, passages: Sequence[Passage], literal: bool
    ) -> None:
        pattern = rules.dialect.unknown_name
        missing = {name for f in located.failures for name in names_matching(pattern, f.message)}
        super().__init__(located, passages, literal, missing)
        self._rules = rules
        self._module = CurlyProject(located.index, rules.dialect).module

    def _pieces(self, block: Block) -> Iterator[Piece]:
        shown = {passage.suspect.symbol.short_name for passage in self._passages}
        for piece, members in pieces_in(self._rules(self._language), block.code, block.label):
            if not piece.parses and not members:
                self._complaint = SYNTAX_ERROR
            if _IMPORT.match(piece.code):
                self._offered_imports.append(piece.code)
            elif members and piece.name not in shown and self._symbols(piece.name):
                yield from members
            else:
                yield piece

    def _is_replaced_whole(self, symbol: Symbol) -> bool:
        """A struct or an interface is, but a class may have methods that the reply left out."""
        symbols = self._index.outline(symbol.file).symbols
        inside = (s.kind for s in symbols if symbol.line < s.line <= symbol.end_line)
        is_shown = any(passage.span == span_of(symbol) for passage in self._passages)
        return symbol.kind == "function" or is_shown or "function" not in inside

    def _rewritten(self, span: Span, code: str) -> str:
        module, old = self._module(span.file), span.text(self._index)
        rules = self._rules(module.language)
        return layout.rewrite(rules, old, code, module.step, literal=self._literal)

    def _names_in(self, code: str) -> set[str]:
        return set(re.findall(r"[\w$#]+", code))

    def _known_names(self, span: Span) -> set[str]:
        return {use.name for use in self._index.references(span.file)} - self._missing

    def _helper(self, piece: Piece, user: Span, user_code: str) -> Replacement | None:
        """A function goes just after the code that uses it, and anything else just before."""
        declares = rf"\b(const|let|var|int|long|double|String) {re.escape(piece.name)}\b"
        if not piece.is_function and re.search(declares, self._changes.get(user, "")):
            return None
        module, start, end = self._module(user.file), user.start, user.end
        lines, home = split_lines(module.text), module.outline.at(start + 1)
        if home and home.kind != "class":
            start, end = home.line - 1, home.end_line
        if home and home.owner and not (piece.is_member or piece.owner):
            start, end = rows_around(module.variables.root.named_children, start) or (start, end)
        rules = self._rules(module.language)
        code = layout.placed(rules, piece.code, indent_of(lines[start]), module.step)
        if piece.is_function:
            code = "\n" * (1 if lines[end - 1].endswith("\n") else 2) + code
            return Span(user.file, end, end), code.replace("\n", module.line_end)
        while start and _COMMENT_OR_ATTRIBUTE.match(lines[start - 1]):
            start -= 1
        return Span(user.file, start, start), f"{code}\n".replace("\n", module.line_end)

    def _imports(self, file: str, changes: dict[Span, str]) -> Iterator[Replacement]:
        module = self._module(file)
        rules, lines = self._rules(module.language), split_lines(module.text)
        for span in sorted(changes, reverse=True):
            lines[span.start : span.end] = [changes[span]]
        outline = outline_of(rules.language, file, "".join(lines))
        bound = {*(one.bound for one in outline.imports), *(s.name for s in outline.symbols)}
        uses, added = references_in(rules.language, "".join(lines)), []
        used = {use.name for use in uses if not use.receiver} | {use.receiver for use in uses}
        for statement in self._offered_imports:
            own = outline_of(rules.language, file, statement).imports
            needed = (one for one in own if one.bound in used or rules.is_used_unnamed(one))
            wanted = [one for one in needed if one.bound not in bound]
            bound.update(one.bound for one in wanted)
            if wanted and len(wanted) == len(own) and rules.copies_imports:
                added.append(statement.strip().replace("\n", module.line_end))
            elif wanted:
                added += rules.import_lines(module, statement, wanted)
        new = rules.importable(uses) - bound - {use.name for use in self._index.references(file)}
        edits = [import_edit(file, module.text, statement) for statement in added]
        edits += (edit for name in new for edit in module.library_import(name))
        for edit in sorted(edits):
            row = len(split_lines(module.data[: edit.start].decode()))
            yield Span(file, row, row), edit.text
        for one in rules.imports_to_remove(module, rules.importable(uses)):
            yield Span(file, one.line - 1, one.line), ""
