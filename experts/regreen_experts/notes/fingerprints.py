"""What a symbol's code is, apart from its name, its place, its layout and its comments."""

import hashlib
import textwrap
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.symbols import Language, Symbol, SymbolIndex, language_of, parse, text_of

_SKETCH = 32
_DISTINCTIVE = 16
"""With fewer tokens, code such as `return self.value` could be any function's."""
_KEPT = 8192

_known: dict[tuple[str, str, bytes, bool], str] = {}
"""By a hash of the code: the versions of a class that is typed in would fill the memory."""


def fingerprint(index: SymbolIndex, symbol: Symbol) -> str:
    """`DIGEST-SKETCH`: the digest tells equal code, and the sketch (a MinHash) similar code."""
    return _of(index, symbol, sketch=True)


def digest_of(index: SymbolIndex, symbol: Symbol) -> str:
    """The first part of the fingerprint, which is much the cheaper."""
    return _of(index, symbol, sketch=False)


def likeness(one: str, other: str) -> float:
    """From 0 to 1. Code too short to have a sketch is like nothing."""
    first, second = one.partition("-")[2], other.partition("-")[2]
    return sum(map(str.__eq__, first, second)) / _SKETCH


def _of(index: SymbolIndex, symbol: Symbol, *, sketch: bool) -> str:
    if (language := language_of(symbol.file)) is None:
        return ""
    text = index.text(symbol)
    key = language.name, symbol.short_name, hashlib.sha256(text.encode()).digest(), sketch
    if (found := _known.get(key)) is None:
        if len(_known) >= _KEPT:
            _known.clear()
        found = _known[key] = _fingerprint(language, text, symbol.short_name, sketch)
    return found


def _fingerprint(language: Language, text: str, name: str, sketch: bool) -> str:
    tree = parse(language, textwrap.dedent(text.replace("\r\n", "\n")))
    words = _nameless(list(_words(tree.root_node)), name)
    digest = hashlib.sha256("\0".join(words).encode()).hexdigest()[:12]
    if not sketch or len(words) < _DISTINCTIVE:
        return digest
    shingles = {"\0".join(words[at : at + 3]) for at in range(len(words) - 2)}
    hashes = [memoryview(hashlib.shake_128(s.encode()).digest(2 * _SKETCH)) for s in shingles]
    rows = [[row[at] << 8 | row[at + 1] for at in range(0, 2 * _SKETCH, 2)] for row in hashes]
    return digest + "-" + "".join(f"{min(column) % 16:x}" for column in zip(*rows, strict=True))


def _words(root: Node) -> Iterator[str]:
    """The tokens, with a mark where a block ends, as indentation can be a part of the code."""
    stack: list[Node | None] = [root]
    while stack:
        node = stack.pop()
        if node is None:
            yield "end"
        elif node.type.endswith("comment"):
            continue
        elif node.type == "string":
            yield text_of(node).replace("'", '"')
        elif node.type == "block":
            stack += [None, *(child for child in reversed(node.children) if not _is_prose(child))]
        elif node.child_count:
            stack += reversed(node.children)
        elif not node.is_extra and node.end_byte > node.start_byte:
            yield text_of(node)


def _is_prose(statement: Node) -> bool:
    inner = statement.children if statement.type == "expression_statement" else [statement]
    return [node.type for node in inner] == ["string"]


def _nameless(words: list[str], name: str) -> list[str]:
    """Without the symbol's name where a rename changes it, and without trailing commas."""
    kept = []
    for at, word in enumerate(words):
        before, following = words[max(0, at - 2) : at], "".join(words[at + 1 : at + 2])
        is_own = before[-1:] != ["."] or before[0] in ("self", "cls")
        if word == name and is_own and (following == "(" or name not in words[:at]):
            kept.append("")
        elif word != "," or following not in (")", "]", "}"):
            kept.append(word)
    return kept
