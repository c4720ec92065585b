"""Lays a model's version of some code over the original, keeping what it did not mean to change."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct, structs
from tree_sitter import Node

from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.languages.python.replies import syntax
from regreen_experts.languages.shared.replies.lines import in_line_ends_of, indent_of, with_lf
from regreen_experts.languages.shared.replies.reply import refuse_elisions
from regreen_experts.symbols import leaves, text_of


class _Row(Struct, frozen=True):
    text: str
    in_string: bool = False


class _Line(Struct, frozen=True):
    """A logical line: a simple statement or a block's header."""

    above: tuple[str, ...]
    """The comments and blank lines before it."""
    rows: tuple[_Row, ...]
    depth: int
    key: tuple[str, ...]
    comment: str
    """The comment at its end, with the space before that."""

    @property
    def indent(self) -> str:
        return indent_of(self.rows[0].text)


def rewrite(old: str, new: str, *, literal: bool = False) -> str:
    """`new` in the layout of `old`.

    Unless `literal`, the decorators that it dropped come back, and a signature that differs only
    in its annotations stays as it was.
    """
    refuse_elisions(old, new)
    # A model that moves a function to the margin moves the inside of its strings too.
    moved = _margin(old) != _margin(new)
    (before, tail), (after, _) = (_lines(own, moved, literal) for own in (with_lf(old), new))
    if not before or not after:
        return old
    after = _with_docstring(before, after)
    if not literal:
        after = _with_decorators(before, after)
    merged = list(_merge(before, after, moved))
    text = "".join([*_laid_out(merged, before[0].indent, _step(before)), *tail])
    return in_line_ends_of(old, text)


def placed(new: str, indent: str, file_text: str) -> str:
    """New code at an indentation, with the file's own step and line ends."""
    step = re.search(r"(?m)^(?:def|class) .*:\s*\n([ \t]+)\S", file_text)
    lines = [(line, None) for line in _lines(new, False)[0]]
    text = "".join(_laid_out(lines, indent, step[1] if step else "    "))
    return text.lstrip("\n").replace("\n", line_end(file_text))


def _margin(text: str) -> str:
    return next((indent_of(line) for line in split_lines(text) if line.strip()), "")


def _lines(text: str, moved: bool, literal: bool = False) -> tuple[list[_Line], list[str]]:
    """The logical lines of some code, and the comments after the last."""
    rows, done = split_lines(text), 0
    lines: list[_Line] = []
    widths: list[int] = []
    for tokens in _logical(syntax.tree(text), rows):
        start, end = tokens[0].start_point[0], tokens[-1].end_point[0] + 1
        inside = {r for t in tokens for r in range(t.start_point[0] + 1, t.end_point[0] + 1)}
        width = len(indent_of(rows[start]).expandtabs(4))
        if not lines or lines[-1].key[-1] == ":":
            widths.append(width)
        elif lines[-1].key[0] == "@":
            widths[-1] = width
        while len(widths) > 1 and width < widths[-1]:
            widths.pop()
        own = tuple(_Row(rows[row], row in inside) for row in range(start, end))
        rest = rows[end - 1].encode()[tokens[-1].end_point[1] :].decode().rstrip()
        key = _key(tokens, moved, literal)
        lines.append(_Line(tuple(rows[done:start]), own, len(widths) - 1, key, rest))
        done = end
    return lines, rows[done:]


def _logical(root: Node, rows: list[str]) -> Iterator[list[Node]]:
    tokens: list[Node] = []
    brackets = 0
    for token in leaves(root):
        if tokens and not brackets and token.start_point[0] > (row := tokens[-1].end_point[0]):
            rest = rows[row].encode()[tokens[-1].end_point[1] :]
            if rest.strip() != b"\\":
                yield tokens
                tokens = []
        brackets += (token.type in ("(", "[", "{")) - (token.type in (")", "]", "}"))
        tokens.append(token)
    if tokens:
        yield tokens


def _key(tokens: list[Node], moved: bool, literal: bool) -> tuple[str, ...]:
    """What a line means: without its choice of quotes and, unless `literal`, its annotations."""
    words = []
    is_header = text_of(tokens[0]) in ("def", "async")
    for token in tokens:
        word = text_of(token)
        if token.type == "string":
            word = re.sub(r"""^(\w*)'([^'"]*)'$""", r'\1"\2"', word)
            word = re.sub(r"\n[ \t]*", "\n", word) if moved else word
        if literal or not (is_header and _is_annotation(token)):
            words.append(word)
    return tuple(words)


def _is_annotation(token: Node) -> bool:
    node: Node | None = token
    if token.type in (":", "->") and token.next_sibling and token.next_sibling.type == "type":
        return True
    while node is not None and node.type not in ("type", "function_definition"):
        node = node.parent
    return node is not None and node.type == "type"


def _header(lines: Sequence[_Line]) -> int:
    return next((at for at, line in enumerate(lines) if line.key[0] != "@"), 0)


def _with_docstring(before: list[_Line], after: list[_Line]) -> list[_Line]:
    """The original docstring, whatever the model wrote: it may hold doctests."""

    def docstring(lines: list[_Line]) -> list[_Line]:
        first = lines[_header(lines) + 1 :][:1]
        return [line for line in first if len(line.key) == 1 and line.key[0][-1] in "'\""]

    at = _header(after) + 1
    body = after[at + len(docstring(after)) :]
    if after[at - 1].key[0] not in ("def", "async", "class") or not body:
        return after
    return [*after[:at], *docstring(before), *body]


def _with_decorators(before: list[_Line], after: list[_Line]) -> list[_Line]:
    old, new = before[: _header(before)], after[: _header(after)]
    if {line.key for line in new} <= {line.key for line in old}:
        return [*old, *after[len(new) :]]
    return after


def _merge(
    before: list[_Line], after: list[_Line], moved: bool
) -> Iterator[tuple[_Line, _Line | None]]:
    """Each line of the result, with the original line in whose place it stands."""
    one, other = ([line.key for line in lines] for lines in (before, after))
    comments = {row.strip() for line in before for row in line.above if row.strip()}
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    for tag, start, end, low, high in matcher.get_opcodes():
        olds = before[start:end]
        for at, new in enumerate(after[low:high]):
            old = olds[at] if at < len(olds) else None
            if tag == "equal" and old:
                yield structs.replace(old, depth=new.depth), old
                continue
            # A comment that the model copied stays with its own line, and is not written twice.
            above = tuple(row for row in new.above if row.strip() not in comments)
            if old:
                rest = olds[at + 1 :] if at == high - low - 1 else []
                kept = tuple(row for line in rest for row in line.above if row.strip())
                own = tuple(row for row in above if row.strip() and not old.above)
                new, above = _with_rows_of(old, new, moved), old.above + kept + own
            yield structs.replace(new, above=above), old


def _with_rows_of(old: _Line, new: _Line, moved: bool) -> _Line:
    """A changed statement with the original's own rows wherever they say the same."""
    if len(old.rows) == len(new.rows) == 1:
        if not old.comment:
            return new
        code = new.rows[0].text.rstrip().removesuffix(new.comment)
        return structs.replace(new, rows=(_Row(f"{code}{old.comment}\n"),))

    def key(row: _Row) -> str:
        if row.in_string:
            return row.text.lstrip() if moved else row.text
        return re.sub(r"""\s*#[^'"]*$""", "", row.text.strip()).replace("'", '"')

    olds, news = list(old.rows), list(_shifted(new, old.indent))
    rows: list[_Row] = []
    matcher = SequenceMatcher(None, [*map(key, olds)], [*map(key, news)], autojunk=False)
    for tag, start, end, low, high in matcher.get_opcodes():
        if moved and tag == "replace" and olds[start].in_string:
            margin = indent_of(olds[start].text).removesuffix(indent_of(news[low].text))
            news[low:high] = [_Row(margin + r.text) if r.in_string else r for r in news[low:high]]
        remarks = [row for row in olds[start:end] if not key(row) and not row.in_string]
        rows += olds[start:end] if tag == "equal" else remarks + news[low:high]
    return structs.replace(new, rows=tuple(rows))


def _shifted(line: _Line, indent: str) -> Iterator[_Row]:
    for row in line.rows:
        if row.in_string or indent == line.indent or not row.text.strip():
            yield row
        else:
            rest = row.text[min(len(line.indent), len(indent_of(row.text))) :]
            more = indent_of(rest)
            tabs = more.replace("    ", "\t") if "\t" in indent else more
            yield _Row(indent + tabs + rest[len(more) :])


def _step(lines: list[_Line]) -> str:
    deeper = next((line.indent for line in lines if line.depth == 1), "")
    return deeper.removeprefix(lines[0].indent) or "    "


def _laid_out(lines: Sequence[tuple[_Line, _Line | None]], margin: str, step: str) -> Iterator[str]:
    indents = [margin]
    for line, old in lines:
        del indents[line.depth + 1 :]
        while len(indents) <= line.depth:
            # A block keeps its own width, even where the file is irregular.
            same = old and old.depth == line.depth and len(old.indent) > len(indents[-1])
            indents.append(old.indent if old and same else indents[-1] + step)
        indent = indents[-1]
        for row in line.above:
            stays = not row.strip() or (old and row in old.above and old.indent == indent)
            yield row if stays else indent + row.lstrip()
        yield from (row.text for row in _shifted(line, indent))
