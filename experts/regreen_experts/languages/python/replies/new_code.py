"""Places each thing that a model's new code defines in an existing Python file."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.languages.python.replies import syntax
from regreen_experts.languages.python.replies.imports import add_imports
from regreen_experts.languages.python.replies.layout import placed, rewrite
from regreen_experts.languages.python.syntax import IMPORTS
from regreen_experts.languages.shared.replies.lines import indent_of
from regreen_experts.languages.shared.replies.passage import Replacement, Span, patch_of, span_of
from regreen_experts.languages.shared.replies.reply import Unusable, refuse_elisions
from regreen_experts.symbols import Symbol, SymbolIndex, is_test_code, text_of

_USAGE = re.compile(
    r"^# *(example|usage|test|示例|测试)(?!.*^(def|async def|class) ).*", re.I | re.M | re.S
)
"""From such a comment to the end, unless it is about a definition that follows."""


class PythonFile:
    def __init__(
        self, index: SymbolIndex, file: str, about: Sequence[Symbol], is_shown_whole: bool
    ) -> None:
        self._index, self._file, self._is_shown_whole = index, file, is_shown_whole
        self._about = [symbol for symbol in about if symbol.file == file]
        self._text = index.sources.read(file) if index.sources.exists(file) else ""
        self._outline = index.outline(file)

    def code_in(self, block: str) -> str | None:
        """A script keeps its `if __name__` block, but a demonstration goes."""
        if syntax.tree(block).has_error and "def " not in block:
            return None
        kept = syntax.without_examples(block)
        if block[len(kept) :].startswith("if __name__"):
            return block
        return _USAGE.sub("", kept) if "def " in _USAGE.sub("", kept) else kept

    def merged(self, code: str) -> Patch:
        nodes = syntax.parsed_reply(code)
        changes = dict(self._changes(code, nodes, self._likely_owner()))
        if not changes:
            raise Unusable(f"Your last reply added nothing to {self._file}.")
        texts = [text for _, text in changes.values()]
        offered = [text_of(node) for node in nodes if node.type in IMPORTS]
        imports = add_imports(self._index, self._file, "\n".join(texts), offered)
        return patch_of(self._index, self._file, [*imports, *changes.values()])

    def _likely_owner(self) -> str:
        """The class for a method that the reply gives without one."""
        owners = [s.name if s.kind == "class" else s.name.rpartition(".")[0] for s in self._about]
        classes = [s.name for s in self._outline.symbols if s.kind == "class"]
        return next(filter(None, owners), classes[0] if len(classes) == 1 else "")

    def _changes(
        self, code: str, nodes: list[Node], likely: str, owner: str = ""
    ) -> Iterator[tuple[str, Replacement]]:
        for node in nodes:
            name, text = syntax.name_of(node), syntax.whole_lines(code, node)
            if not name or (name.startswith("test_") and not is_test_code(self._file)):
                continue
            home = owner or (likely if re.search(rf"def {name}\((self|cls)\b", text) else "")
            home = "" if syntax.bare(node).type == "class_definition" and not owner else home
            qualified = f"{home}.{name}".lstrip(".")
            key, old = qualified + _accessor(text), self._namesake(qualified, text)
            if old is None:
                refuse_elisions("", text)
                yield key, self._added(text, home, is_constant=not syntax.body_of(node))
            elif old.kind == "class":
                yield from self._changes(code, syntax.body_of(node), likely, qualified)
            elif self._may_change(old):
                was = self._index.text(old)
                is_stub = [text_of(each) for each in syntax.body_of(node)] in (["..."], ["pass"])
                if not is_stub and (new := rewrite(was, text)) != was:
                    yield key, (span_of(old), new)

    def _namesake(self, name: str, code: str) -> Symbol | None:
        """The definition of which this code is a new version."""
        named = (s for s in reversed(self._outline.symbols) if s.name == name)
        text = self._index.text
        return next((s for s in named if _accessor(text(s)) == _accessor(code)), None)

    def _may_change(self, symbol: Symbol) -> bool:
        """Code that the model never saw, it can only have guessed at."""
        return self._is_shown_whole or any(s.line <= symbol.line <= s.end_line for s in self._about)

    def _added(self, code: str, owner: str, *, is_constant: bool) -> Replacement:
        lines, end = split_lines(self._text), line_end(self._text)
        if home := self._outline.named(owner):
            members = syntax.body_of(syntax.top_level(self._index.text(home))[0])
            indent = indent_of(lines[home.line - 1 + members[-1].start_point[0]])
            span = Span(self._file, home.end_line, home.end_line)
            return span, end + placed(code, indent, self._text)
        code = placed(code, "", self._text)
        tops = syntax.top_level(self._text)
        before = [n for n in tops if text_of(n).startswith("if __name__")]
        # Code that is already there may be changed to use a new constant at import.
        if is_constant and not syntax.names_in(code) & {s.name for s in self._outline.symbols}:
            before = [n for n in tops if syntax.name_of(n) and syntax.body_of(n)] or before
        if not before:
            return Span(self._file, len(lines), len(lines)), end * 2 + code
        row = syntax.with_comments(lines, before[0].start_point[0])
        return Span(self._file, row, row), code + end * 2


def _accessor(code: str) -> str:
    """What tells a property's setter and deleter from its getter, whose name they share."""
    found = re.match(r"\s*@\w+(\.setter|\.deleter)\b", code)
    return found[1] if found else ""
