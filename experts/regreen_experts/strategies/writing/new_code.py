"""Shows a model the file that new code is for, and places each thing that it defines."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.core.words import listed
from regreen_experts.evidence.results import file_of
from regreen_experts.models import Reply
from regreen_experts.strategies.model import syntax
from regreen_experts.strategies.model.additions import add_imports
from regreen_experts.strategies.model.blocks import Unusable, blocks_in, without_examples
from regreen_experts.strategies.model.describe import clip, fenced, span_of
from regreen_experts.strategies.model.passage import Span, with_lf
from regreen_experts.strategies.model.rewrite import placed, refuse_elisions, rewrite
from regreen_experts.strategies.writing.rounds import FENCE, Question
from regreen_experts.strategies.writing.splicing import shown, spliced
from regreen_experts.symbols import Symbol, is_test_code, text_of

_WHOLE_FILE = 2400
_TESTS = 1600
"""Characters that a prompt shows."""
_USAGE = re.compile(
    r"^# *(example|usage|test|示例|测试)(?!.*^(def|async def|class) ).*", re.I | re.M | re.S
)
"""From such a comment to the end, unless it is about a definition that follows."""
_LABEL = re.compile(r"# *(\S+\.py)\b.*\n")


class NewCode:
    def __init__(self, context: Context, file: str, about: Sequence[Symbol]) -> None:
        """`about` is the code that the task names, which the model may change or add to."""
        self._problem, self._file, self._about = context, file, about
        sources = context.index.sources
        self._before = sources.read(file) if sources.exists(file) else None
        self._text = self._before or ""
        self._outline = context.index.outline(file)
        self._is_python = file.endswith(".py")
        self._is_shown_whole = len(self._text) <= _WHOLE_FILE or not self._is_python

    def question(self, words: str) -> Question:
        index, language = self._problem.index, self._file.rpartition(".")[2]
        if not self._text.strip():
            parts = [f"{self._file} is a new file."]
        elif self._is_shown_whole:
            parts = [f"{self._file}:", fenced(with_lf(self._text), language)]
        else:
            lines = split_lines(with_lf(self._text))
            rows = {one.line for one in self._outline.imports}
            rows |= {s.name_line for s in self._outline.symbols if "." not in s.name}
            outline = clip("".join(lines[row - 1] for row in sorted(rows)), _WHOLE_FILE // 2)
            parts = [f"{self._file}, in outline:", fenced(outline)]
        unseen = [s for s in self._about if s.file != self._file or not self._is_shown_whole]
        parts.append(clip(shown(index, unseen), 3 * _WHOLE_FILE))
        if self._problem.failures:
            parts += ["These tests must pass:", fenced(clip(self._tests(words), _TESTS))]
        return Question(
            "codegen" if self._is_python else "whole_file",
            "\n".join(filter(None, parts)),
            words,
            self._problem.advice,
            f"{'Add to' if self._before is not None else 'Write'} {self._file}",
            start=FENCE if self._is_python else f"```{language}\n",
        )

    def patch(self, reply: Reply) -> Patch:
        blocks = [block.code for block in blocks_in(reply.text) if self._is_ours(block.code)]
        if not blocks:
            raise Unusable(f"Your last reply had no code for {self._file}.")
        blocks = [_LABEL.sub("", code, 1) if _LABEL.match(code) else code for code in blocks]
        if self._is_python and self._text.strip():
            return self._merged("\n".join(map(_without_usage, blocks)))
        code = max(map(_without_usage, blocks) if self._is_python else blocks, key=len)
        refuse_elisions(self._text, code)
        after = (code.strip("\n") + "\n").replace("\n", line_end(self._text))
        if lost := self._lost_in(after):
            raise Unusable(f"Your last reply left out {lost}. Write the whole file.")
        return Patch((Change(self._file, self._before, after),) * (after != self._before))

    def _lost_in(self, after: str) -> str:
        """A model that is asked for the whole file may well write only what is new."""
        index = self._problem.index
        if self._outline.symbols:
            outline = index.over(index.sources.with_buffers({self._file: after})).outline(
                self._file
            )
            names = dict.fromkeys(symbol.name for symbol in self._outline.symbols)
            return listed([f"`{name}`" for name in names if not outline.named(name)])
        old, new = ({*map(str.strip, split_lines(text))} - {""} for text in (self._text, after))
        return f"most of {self._file}" if len(old - new) > max(2, len(old & new)) else ""

    def _is_ours(self, code: str) -> bool:
        label = _LABEL.match(code)
        if label and not f"/{self._file}".endswith(f"/{label[1].rpartition('/')[2]}"):
            return False
        return not self._is_python or not syntax.tree(code).has_error or "def " in code

    def _tests(self, words: str) -> str:
        index, failures = self._problem.index, self._problem.failures
        places = {(f.place.file, f.place.line) for f in failures if f.place}
        tests = [index.outline(file).at(line) for file, line in sorted(places)]
        for file in {file_of(f.test) for f in failures if f.phase == "collect"}:
            own = [symbol for symbol in index.outline(file).symbols if symbol.is_test]
            apt = [s for s in own if any(r.name in words for r in index.references_from(s))]
            tests += apt or own
        return "\n".join(with_lf(index.text(test)) for test in dict.fromkeys(tests) if test)

    def _merged(self, code: str) -> Patch:
        root = syntax.tree(code)
        if root.has_error:
            raise Unusable("The code in your last reply has a syntax error.")
        nodes = syntax.statements(root)
        changes = dict(self._changes(code, nodes, self._likely_owner()))
        if not changes:
            raise Unusable(f"Your last reply added nothing to {self._file}.")
        texts = [text for _, text in changes.values()]
        offered = [text_of(node) for node in nodes if node.type in syntax.IMPORTS]
        imports = add_imports(self._problem, self._file, "\n".join(texts), offered)
        return spliced(self._problem.index.sources, self._file, [*imports, *changes.values()])

    def _likely_owner(self) -> str:
        """The class for a method that the reply gives without one."""
        own = [s for s in self._about if s.file == self._file]
        owners = [s.name if s.kind == "class" else s.name.rpartition(".")[0] for s in own]
        classes = [s.name for s in self._outline.symbols if s.kind == "class"]
        return next(filter(None, owners), classes[0] if len(classes) == 1 else "")

    def _changes(
        self, code: str, nodes: list[Node], likely: str, owner: str = ""
    ) -> Iterator[tuple[str, tuple[Span, str]]]:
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
                was = self._problem.index.text(old)
                is_stub = [text_of(each) for each in syntax.body_of(node)] in (["..."], ["pass"])
                if not is_stub and (new := rewrite(was, text)) != was:
                    yield key, (span_of(old), new)

    def _namesake(self, name: str, code: str) -> Symbol | None:
        """The definition of which this code is a new version."""
        named = (s for s in reversed(self._outline.symbols) if s.name == name)
        text = self._problem.index.text
        return next((s for s in named if _accessor(text(s)) == _accessor(code)), None)

    def _may_change(self, symbol: Symbol) -> bool:
        """Code that the model never saw, it can only have guessed at."""
        around = (s for s in self._about if s.file == self._file)
        return self._is_shown_whole or any(s.line <= symbol.line <= s.end_line for s in around)

    def _added(self, code: str, owner: str, *, is_constant: bool) -> tuple[Span, str]:
        lines, end = split_lines(self._text), line_end(self._text)
        if home := self._outline.named(owner):
            members = syntax.body_of(
                syntax.statements(syntax.tree(self._problem.index.text(home)))[0]
            )
            indent = syntax.indent_of(lines[home.line - 1 + members[-1].start_point[0]])
            span = Span(self._file, home.end_line, home.end_line)
            return span, end + placed(code, indent, self._text)
        code = placed(code, "", self._text)
        tops = syntax.statements(syntax.tree(self._text))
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


def _without_usage(code: str) -> str:
    """A script keeps its `if __name__` block, but a demonstration goes."""
    kept = without_examples(code)
    if code[len(kept) :].startswith("if __name__"):
        return code
    return _USAGE.sub("", kept) if "def " in _USAGE.sub("", kept) else kept
