"""A bug with its known fixes, and the test of whether an edit is one of them."""

import ast
import re
import warnings
from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.evidence.results import Coverage, Failure, Frame
from regreen_experts.evidence.suspect import Suspect, SuspectLine
from regreen_experts.symbols import SymbolIndex
from tests.benchmarks.slips.small_fixes import bare, parts

_TEST = "test_fix.py"
_NEAR = 200
_TOKEN = re.compile(r"\w+|[-+*/<>=!%&|^.\[\]]")
_IGNORED = re.compile(r"(?m)(?:^|  )\s*#.*|\braise\b.*|\b(?:if|elif|else|None|r(?=['\"]))\b")


class _Loose(ast.NodeTransformer):
    """Forgets what seldom matters: a `raise`'s message, and the order of tests and of types."""

    def visit_Raise(self, node):
        return ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc, None)

    def visit_Return(self, node):
        is_none = isinstance(node.value, ast.Constant) and node.value.value is None
        return ast.Return(None) if is_none else self.generic_visit(node)

    def visit_BoolOp(self, node):
        values = []
        for value in map(self.visit, node.values):
            is_link = isinstance(value, ast.BoolOp) and type(value.op) is type(node.op)
            values += value.values if is_link else [value]
        return ast.BoolOp(node.op, sorted(values, key=ast.unparse))

    def visit_Tuple(self, node):
        if all(isinstance(item, ast.Name | ast.Constant) for item in node.elts):
            return ast.Tuple(sorted(node.elts, key=ast.unparse), node.ctx)
        return self.generic_visit(node)


def parsed(text):
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _loose(text):
    return ast.unparse(_Loose().visit(parsed(text)))


def _gains(old, new):
    gains = Counter(_TOKEN.findall(_IGNORED.sub("", new)))
    gains.subtract(_TOKEN.findall(_IGNORED.sub("", old)))
    return {token: gain for token, gain in gains.items() if gain}


class Fix:
    """What one function or top-level statement must become, as `bare` writes it."""

    def __init__(self, file, text, line, before, after):
        self.file, self.text, self._line, self._exact = file, text, line, after
        self.before, self.after, self._form = _loose(before), _loose(after), _loose
        if self.before == self.after:
            self.before, self.after, self._form = before, after, str
        self.gains = _gains(self.before, self.after)

    @cached_property
    def _part(self):
        found = parts(parsed(self.text), split_lines(self.text))
        return next(part for part in found if part[0].lineno == self._line)

    def lines(self):
        """Those of the statements that change, and of their neighbours."""
        own = self._part[0]
        before, after = bare(own), self._exact
        pairs = zip(ast.walk(parsed(before).body[0]), ast.walk(own), strict=False)
        places = {
            a.lineno: b.lineno
            for a, b in pairs
            if isinstance(b, ast.stmt | ast.ExceptHandler) and type(a) is type(b)
        }
        changes = SequenceMatcher(None, before.split("\n"), after.split("\n")).get_opcodes()
        spans = (
            range(a + (tag == "replace"), b + 1 + (tag != "replace"))
            for tag, a, b, *_ in changes
            if tag != "equal"
        )
        return sorted({places[at] for span in spans for at in span if at in places})

    @cached_property
    def _span(self):
        rows, (node, own) = split_lines(self.text), self._part
        start = len("".join(rows[: node.end_lineno - len(own)]).encode())
        return start, "".join(own).encode()

    def is_made_by(self, edits):
        start, old = self._span
        if edits[-1].file != self.file:
            return False
        own = [e for e in edits if start <= e.start and e.end <= start + len(old)]
        if not own:
            return False
        # Parsing is the cost, and most edits don't even add and drop the right tokens.
        head = old.rfind(b"\n", 0, own[0].start - start) + 1
        tail = old.find(b"\n", own[-1].end - start) + 1 or len(old)
        new = apply_edits(old, [Edit(e.file, e.start - start, e.end - start, e.text) for e in own])
        changed = new[head : len(new) - len(old) + tail]
        if _gains(old[head:tail].decode(), changed.decode()) != self.gains:
            return False
        try:
            text = new.decode()
            tree = parsed(f"class C:\n{text}").body[0] if text[:1].isspace() else parsed(text)
            return len(tree.body) == 1 and self._form(bare(tree.body[0])) == self.after
        except (SyntaxError, AttributeError):
            return False


def trimmed(text, line):
    """A file with the definitions far from a line emptied, since a long file is slow to read."""
    rows = split_lines(text)
    waiting = list(parsed(text).body) if len(rows) > 2 * _NEAR else []
    for node in waiting:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        first = node.body[0]
        indent = rows[first.lineno - 1][: first.col_offset]
        if node.lineno - _NEAR < line < node.end_lineno + _NEAR or node.name == "__init__":
            waiting += node.body * isinstance(node, ast.ClassDef)
        elif indent.isspace():
            start = min(own.lineno for own in (first, *getattr(first, "decorator_list", ())))
            blank = ["\n"] * (node.end_lineno - start)
            rows[start - 1 : node.end_lineno] = [f"{indent}pass\n", *blank]
    return "".join(rows)


def untraced(file, text, line, test="", lines=()):
    """A bug of which the search is told the function and the test's source, and nothing else."""
    # The test's lines are seldom a whole function, and the search reads a test only as text.
    comments = "".join(f"    # {row}\n" for row in test.splitlines())
    files = {file: text, _TEST: f"def test():\n{comments}    pass\n"}
    index = SymbolIndex(Sources(Path("no such folder"), files))
    symbol = index.outline(file).at(line)
    lines = tuple(SuspectLine(at, 1.0) for at in lines or symbol.lines)
    wanted = re.search(r"(?:raises|assertRaises\w*)\(\s*([\w.]+)", test)
    message = f"DID NOT RAISE {wanted[1]}" if wanted else ""
    failure = Failure("test", "AssertionError", message, place=Frame(_TEST, 1))
    return Context(index, None, (failure,), (Suspect(symbol, 1.0, lines, ()),), Coverage())
