"""Turns a reply into edits. Each piece of code is placed by what it defines, never by position."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from tree_sitter import Node

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import split_lines
from regreen_experts.models import Reply
from regreen_experts.strategies.model import additions, snippets, syntax
from regreen_experts.strategies.model.blocks import (
    Block,
    Unusable,
    blocks_in,
    refuse_masks,
    without_examples,
)
from regreen_experts.strategies.model.braces.reading import BracedReading
from regreen_experts.strategies.model.limits import refuse_oversized
from regreen_experts.strategies.model.passage import Passage, Span
from regreen_experts.strategies.model.reading import Reading
from regreen_experts.strategies.model.rewrite import rewrite
from regreen_experts.strategies.model.syntax import Piece
from regreen_experts.symbols import text_of


def edits_in(
    context: Context, passages: Sequence[Passage], reply: Reply, *, literal: bool = False
) -> dict[Span, Edit]:
    """The edits, by the lines that they replace. Raises Unusable if there are none."""
    is_python = syntax.language_in(passages[0].span.file) is syntax.PYTHON
    blocks = blocks_in(reply.text, is_python=is_python)
    if reply.cut_off:
        blocks = [block for block in blocks if block.closed]
    refuse_oversized(syntax.language_in(passages[0].span.file), blocks)
    reading = (_PythonReading if is_python else BracedReading)(context, passages, literal)
    for block in blocks:
        reading.read(block)
    if changes := reading.finish():
        refuse_masks(reply.masks, changes.values())
        return {span: _edit(context, span, text) for span, text in changes.items()}
    if reply.cut_off:
        raise Unusable("Your last reply was cut off. Write only the code.")
    raise Unusable(reading.complaint)


class _PythonReading(Reading):
    def __init__(self, context: Context, passages: Sequence[Passage], literal: bool) -> None:
        super().__init__(context, passages, literal)
        self._written: dict[Span, str] = {}
        """The changes with their helpers, which need imports too."""

    def finish(self) -> dict[Span, str]:
        if not self._changes:
            self._take_renamed()
        for passage in self._passages:
            self._changes = snippets.restored(self._problem, passage, self._changes)
        changes = dict(self._changes)
        for span, text in self._helpers():
            changes[span] = text + changes.get(span, "")
        for span, text in reversed(list(self._new_imports())):
            changes[span] = text + changes.get(span, "")
        return changes

    def _pieces(self, block: Block) -> Iterator[Piece]:
        code = without_examples(block.code)
        return self._pieces_in(code, syntax.tree(code), block.label, "")

    def _rewritten(self, span: Span, code: str) -> str:
        return rewrite(span.text(self._problem), code, literal=self._literal)

    def _pieces_in(self, code: str, parent: Node, label: str, owner: str) -> Iterator[Piece]:
        for node in parent.named_children:
            name, kind = syntax.name_of(node), syntax.bare(node).type
            body = syntax.bare(node).child_by_field_name("body")
            if node.type == "comment":
                label += text_of(node)
                continue
            if node.is_error:
                self.complaint = "The code in your last reply has a syntax error."
            if node.type in syntax.IMPORTS:
                self._imports.append(text_of(node))
            if kind == "class_definition" and body and self._symbols(name):
                yield from self._pieces_in(code, body, label, name)
            elif not (kind == "function_definition" and self._is_test(name)):
                text, parses = syntax.whole_lines(code, node), syntax.is_sound(code, node)
                yield Piece(name, text, kind == "function_definition", owner, label, parses)

    def _is_test(self, name: str) -> bool:
        return name.startswith("test") and not self._symbols(name)

    def _nested(self, passage: Passage, name: str) -> Iterator[Span]:
        span = passage.span
        stack = [
            inner
            for node in syntax.statements(syntax.tree(span.text(self._problem)))
            for inner in syntax.body_of(node)
        ]
        while stack:
            node = stack.pop()
            if syntax.name_of(node) == name and syntax.body_of(node):
                yield Span(span.file, *(span.start + row for row in syntax.rows_of(node)))
            else:
                stack += node.named_children

    def _missed(self) -> set[str]:
        kinds = ("NameError", "AttributeError", "ImportError")
        messages = (f.message for f in self._problem.failures if f.exception in kinds)
        return set(re.findall(r"(?:name|attribute) '(\w+)'", " ".join(messages)))

    def _helpers(self) -> Iterator[tuple[Span, str]]:
        """The new definitions that the new code uses, each before those that use it are."""
        waiting = {piece.name: piece for piece in self._unplaced if piece.parses}
        users = [(span, syntax.names_in(text), text) for span, text in self._changes.items()]
        users.append((self._passages[0].span, self._missed(), ""))
        self._written = dict(self._changes)
        for span, names, text in users:
            source = self._problem.index.sources.read(span.file)
            outline = self._problem.index.outline(span.file)
            bound = {one.alias or one.name or one.module for one in outline.imports}
            bound |= {symbol.name for symbol in outline.symbols}
            known = syntax.names_in(span.text(self._problem)) - self._missed()
            for name in sorted((names & waiting.keys()) - bound - known):
                piece = waiting.pop(name)
                if not piece.is_function and re.search(rf"(?m)^\s+{name} = ", text + source):
                    continue
                is_method = re.search(rf"def {name}\((self|cls)\b|@staticmethod", piece.code)
                owner = piece.owner or ("class" if is_method else "")
                users.append((span, syntax.names_in(piece.code), piece.code))
                self._written[span] = self._written.get(span, "") + "\n" + piece.code
                yield additions.add_definition(self._problem, span, piece.code, owner)

    def _new_imports(self) -> Iterator[tuple[Span, str]]:
        first = self._passages[0].span.file
        for file in dict.fromkeys([first, *(span.file for span in self._written)]):
            texts = [text for span, text in self._written.items() if span.file == file]
            texts += sorted(self._missed()) if file == first else []
            yield from additions.add_imports(self._problem, file, "\n".join(texts), self._imports)


def _edit(context: Context, span: Span, text: str) -> Edit:
    lines = split_lines(context.index.sources.read(span.file))
    offsets = [0, *accumulate(len(line.encode()) for line in lines)]
    return Edit(span.file, offsets[span.start], offsets[span.end], text)
