"""Code as words, each with the part that the grammar gives it.

A note's diff is a fragment that may not parse, so one rule splits both it and today's code, and
tree-sitter says which of today's words are names and which are comments.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.symbols import Language, parse

Role = Literal["", "variable", "member", "key"]
"""`key` is a string of one word. Keywords, operators, numbers and prose have no role."""

_NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
_WORD = re.compile(_NAME + rb"|\d\w*|[-+*/%&|^<>=!:]=+|\*\*|//|&&|\|\||<<|>>|->|=>|::|\S")
_QUOTES = (b'"', b"'")


class Word(Struct, frozen=True):
    text: bytes
    start: int
    end: int
    role: Role = ""
    is_called: bool = False


class CodeWords(Struct, frozen=True):
    words: tuple[Word, ...]
    comments: tuple[Word, ...]


def code_words(language: Language, data: bytes, start: int, end: int) -> CodeWords:
    """Of a span of a whole file. The two kinds of quote read the same."""
    root = _tree(language, data)
    found: list[tuple[re.Match[bytes], Node]] = []
    comments: dict[int, Word] = {}
    for each in _WORD.finditer(data, start, end):
        node = root.descendant_for_byte_range(*each.span()) or root
        if comment := next((n for n in (node, node.parent) if n and "comment" in n.type), None):
            comments[comment.start_byte] = Word((comment.text or b"").strip(), *comment.byte_range)
        else:
            found.append((each, node))
    texts = [b"", *(each[0] for each, _ in found), b""]
    words: list[Word] = []
    for before, (each, node), after in zip(texts, found, texts[2:], strict=False):
        role = _role(node, each, before, after)
        is_called = after == b"(" and not _is_defined(node)
        words.append(Word(b'"' if each[0] == b"'" else each[0], *each.span(), role, is_called))
    return CodeWords(tuple(words), tuple(comments.values()))


@lru_cache(maxsize=8192)
def words_in(language: Language, line: bytes) -> tuple[Word, ...]:
    """Of one line of a diff. Their roles mean nothing, as the line stands alone."""
    if re.search(rb"#|//|/\*", line):
        return code_words(language, line, 0, len(line)).words
    return tuple(Word(b'"' if w[0] == b"'" else w[0], *w.span()) for w in _WORD.finditer(line))


@lru_cache(maxsize=4096)
def is_name(language: Language, word: bytes) -> bool:
    """Not a literal, such as `None` or `this`."""
    if not re.fullmatch(_NAME, word):
        return False
    node = parse(language, word.decode() + ";").root_node.descendant_for_byte_range(0, len(word))
    return node is not None and node.type.endswith("identifier")


@lru_cache(maxsize=4)
def _tree(language: Language, data: bytes) -> Node:
    return parse(language, data.decode()).root_node


def _role(node: Node, word: re.Match[bytes], before: bytes, after: bytes) -> Role:
    if not node.type.endswith("identifier") or node.byte_range != word.span():
        is_key = before in _QUOTES and after == before and "string" in node.type
        return "key" if is_key and re.fullmatch(_NAME, word[0]) else ""
    parent = node.parent
    if parent and parent.type == "keyword_argument" and parent.start_byte == node.start_byte:
        return ""
    is_member = before in (b".", b"::") or node.type in ("property_identifier", "field_identifier")
    return "member" if is_member else "variable"


def _is_defined(node: Node) -> bool:
    parent = node.parent
    is_definition = parent and parent.type.endswith(("_definition", "_declaration", "_item"))
    return bool(parent and is_definition and parent.child_by_field_name("name") == node)
