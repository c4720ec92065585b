"""Code as a list of statements, each a row of tokens that no formatter would change."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TypeVar

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.symbols import language_of, parse, text_of
from regreen_experts.symbols.tokens import STRINGS
from regreen_experts.symbols.versions import parts

Words = tuple[str, ...]
END: Words = ("}",)
"""Stands where a block ends, even if only indentation shows that."""

_BLOCKS = frozenset(
    {"block", "statement_block", "class_body", "constructor_body", "declaration_list"}
    | {"switch_body", "switch_block", "match_block", "interface_body", "enum_body"}
)
_LISTS = _BLOCKS | {"module", "program", "source_file", "statement_list", "decorated_definition"}
_LISTS |= {"switch_case", "expression_switch_statement", "switch_block_statement_group"}
_OPERATIONS = re.compile(r"(binary|unary|boolean|comparison|not|conditional|ternary)_\w+")
_QUOTES = re.compile(r"""^[a-zA-Z]*["'`]+|["'`]+$""")
_BREAK = ""
_Items = TypeVar("_Items", Words, list[Words], list[str])


class Statement(Struct, frozen=True):
    words: Words
    line: int
    end_line: int


@lru_cache(maxsize=64)
def statements(file: str, text: str, first: int, last: int) -> tuple[Statement, ...]:
    """Those on these lines. A compound statement is its header, its body and `END`."""
    language = language_of(file)
    if language is None:
        rows = enumerate((re.findall(r"\w+|[^\s,]", line) for line in text.splitlines()), 1)
        return tuple(Statement(tuple(row), at, at) for at, row in rows if row)
    found: list[Statement] = []
    row: list[tuple[str, int]] = []
    for word, line in (*_words(parse(language, text).root_node, first, last), (_BREAK, 0)):
        if word != _BREAK and first <= line <= last:
            row.append((word, line))
        elif word == _BREAK and row:
            found.append(Statement(tuple(word for word, _ in row), row[0][1], row[-1][1]))
            row = []
    return tuple(found)


def _words(root: Node, first: int, last: int) -> Iterator[tuple[str, int]]:
    stack: list[Node | tuple[str, int]] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, tuple):
            yield node
            continue
        line, end = node.start_point[0] + 1, node.end_point[0] + 1
        is_comment = node.is_extra and not node.is_error
        if end < first or line > last or is_comment or _is_docstring(node):
            continue
        children: Sequence[Node | tuple[str, int]] = node.children
        if node.type in STRINGS and not any(
            re.search("interp|subst", c.type[:15]) and parts(c) for c in parts(node)
        ):
            yield f'"{_QUOTES.sub("", text_of(node))}"', line
        elif not children:
            if node.type not in (",", ";", "\n", "`", "string_start", "string_end"):
                yield from [(text_of(node), line)] if text_of(node) else []
        elif node.type in _LISTS:
            inner = [c for c in node.children if c.type not in ("{", "}")]
            rows = [own for child in inner for own in ((_BREAK, 0), child)]
            ending = [(END[0], min(end, last)), (_BREAK, 0)] if node.type in _BLOCKS else []
            stack += reversed([*rows, (_BREAK, 0), *ending])
        else:
            stack += reversed(parts(node) if _is_padding(node) else children)


def _is_docstring(node: Node) -> bool:
    string = node.children[0] if node.type == "expression_statement" else node
    is_alone = node.parent is not None and node.parent.type in ("block", "module")
    return is_alone and string.type == "string"


def _is_padding(node: Node) -> bool:
    """Brackets that decide no order of operations."""
    if node.type != "parenthesized_expression" or node.parent is None or not parts(node):
        return False
    is_operand = _OPERATIONS.fullmatch(node.parent.type) or (
        node.next_sibling and node.next_sibling.type == "."
    )
    return not (is_operand and _OPERATIONS.fullmatch(parts(node)[0].type))


def edits_between(old: Sequence[object], new: Sequence[object]) -> list[tuple[slice, slice]]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(slice(a, b), slice(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]


def replacements(old: _Items, new: _Items) -> list[tuple[_Items, _Items]]:
    """Each run that differs, as it was and as it is."""
    return [(old[a], new[b]) for a, b in edits_between(old, new)]


def distance(one: Words, other: Words) -> int:
    return sum(max(len(old), len(new)) for old, new in replacements(one, other))


def forerunner(words: Words, gone: Sequence[Words]) -> Words | None:
    """The statement that this one was made from by editing, if it was not written anew."""
    ratios = {old: SequenceMatcher(None, old, words, autojunk=False).ratio() for old in gone}
    best = max(ratios, key=ratios.__getitem__, default=None)
    return best if best is not None and ratios[best] >= 0.5 else None
