"""An edit that the user made at one place, as a pattern with holes that fits others."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from tree_sitter import Node

from regreen_experts.languages.shared.operations.codebase import field_of, statement_of
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import parts, walk

_LARGEST = 300
"""The characters of an edited expression, beyond which no other place will look the same."""
_LISTS = ("arguments", "argument_list", "keyword_argument", "pair", "parenthesized_expression")
_LOOSE = ("binary", "boolean", "comparison", "conditional", "ternary", "await", "not_", "lambda")
_TIGHT = ("object", "function", "value", "operand", "argument")
_NAMES = ("attribute", "property", "field", "name")
Edited = tuple[Node, Node]


class Template:
    """`load(path)` to `load(path).data` fits `load(name)` too."""

    def __init__(self, old: Node, new: Node, anchor: Node) -> None:
        self.old, self.new, self.anchor = old, new, anchor
        kept = {text_of(node) for node in walk(new)}
        self._holes = set(self._holes_in(old, kept))
        self._filled = list(self._filled_in(new, {text_of(hole) for hole in self._holes}))

    def _holes_in(self, node: Node, kept: set[str]) -> Iterator[Node]:
        has_anchor = node.start_byte <= self.anchor.start_byte < node.end_byte
        if not has_anchor and text_of(node) in kept and _may_vary(node):
            yield node
        else:
            yield from (hole for child in parts(node) for hole in self._holes_in(child, kept))

    def _filled_in(self, node: Node, holes: set[str]) -> Iterator[Node]:
        is_name = field_of(node) == "name"
        if text_of(node) in holes and not is_name:
            yield node
        else:
            yield from (own for child in parts(node) for own in self._filled_in(child, holes))

    def applied(self, mention: Node) -> tuple[Node, str] | None:
        """The code around a mention of the anchor that fits, and what it becomes."""
        site, own = mention, self.anchor
        while own != self.old and own.parent and site.parent:
            site, own = site.parent, own.parent
        found: dict[str, Node] = {}
        if not self._matches(self.old, site, found):
            return None
        data, start = self.new.text or b"", self.new.start_byte
        for hole in reversed(self._filled):
            value = found[text_of(hole)]
            text = (
                text_of(value) if value.type == hole.type else _fitted(text_of(value), value, hole)
            )
            data = data[: hole.start_byte - start] + text.encode() + data[hole.end_byte - start :]
        return site, _fitted(data.decode(), self.new, site)

    def _matches(self, pattern: Node, node: Node, found: dict[str, Node]) -> bool:
        if pattern in self._holes:
            is_alike = pattern.type == node.type or not {pattern.type, node.type} & {*_LISTS}
            is_word = "string_" not in pattern.type or text_of(node).isidentifier()
            return (
                is_alike and is_word and found.setdefault(text_of(pattern), node).text == node.text
            )
        mine, theirs = _children(pattern), _children(node)
        if pattern.type != node.type or len(mine) != len(theirs):
            return False
        if not mine:
            return pattern.text == node.text or pattern.type in ("string_start", "string_end")
        return all(self._matches(a, b, found) for a, b in zip(mine, theirs, strict=True))


def edits_between(old: Node, new: Node) -> list[Edited]:
    """The smallest pieces of code that differ and that have a name to be found by."""
    if old.text == new.text:
        return []
    is_small = _is_expression(old) and max(len(text_of(old)), len(text_of(new))) < _LARGEST
    aligned = None if is_small and _wraps(old, new) else _aligned(old, new)
    if aligned is None:
        return [(old, new)] * is_small
    found = [each for a, b in aligned for each in edits_between(a, b)]
    named = [(a, b) for a, b in found if anchor_of(a)]
    is_whole = len(named) < len(found) or (len(aligned) > 1 and "call" in old.type)
    return [(old, new)] * (is_small and is_whole) + named


def anchor_of(node: Node) -> Node | None:
    """The name of the function, member or variable that an expression is about."""
    if "identifier" in node.type:
        return None if field_of(node) in _NAMES else node
    if node.type in _LISTS or "string" in node.type:
        return None
    for child in parts(node):
        if field_of(child) in _NAMES and "identifier" in child.type:
            return child
    return next(filter(None, map(anchor_of, parts(node))), None)


def _aligned(old: Node, new: Node) -> list[Edited] | None:
    """The children that differ, in pairs. None if an expression has others now."""
    olds, news = _children(old), _children(new)
    if old.type != new.type or not olds:
        return None
    pairs: list[Edited] = []
    matcher = SequenceMatcher(None, [n.text for n in olds], [n.text for n in news], False)
    for tag, low, high, first, end in matcher.get_opcodes():
        if tag != "equal" and high - low == end - first:
            pairs += zip(olds[low:high], news[first:end], strict=True)
        elif tag != "equal" and _is_expression(old):
            return None
        elif tag == "replace":
            pairs += _most_alike(olds[low:high], news[first:end])
    return pairs


def _most_alike(olds: list[Node], news: list[Node]) -> Iterator[Edited]:
    def likeness(a: Node, b: Node) -> float:
        one, other = (set((own.text or b"").replace(b"(", b" ").split()) for own in (a, b))
        return len(one & other) / len(one | other) if a.type == b.type and one else 0.0

    for old in olds:
        if likeness(old, best := max(news, key=lambda new: likeness(old, new))) > 0.2:
            yield old, best


def _wraps(old: Node, new: Node) -> bool:
    """Whether one is a part of the other."""
    inner, outer = sorted((old, new), key=lambda node: node.end_byte - node.start_byte)
    return any(node.text == inner.text for node in walk(outer))


def _children(node: Node) -> list[Node]:
    return [child for child in node.children if not child.is_extra and child.type != ","]


def _is_expression(node: Node) -> bool:
    holds_statements = node.type.endswith(("block", "body", "_clause", "statement_list"))
    is_declared = "parameter" in node.type or node.type.startswith(("type", "import", "dotted"))
    return (
        node.parent is not None
        and statement_of(node) != node
        and not (holds_statements or is_declared)
    )


def _may_vary(node: Node) -> bool:
    is_mark = node.type in ("string_start", "string_end", "keyword_argument", "pair")
    return not is_mark and field_of(node) not in (*_NAMES, "function")


def _fitted(text: str, code: Node, place: Node) -> str:
    """In brackets, if the operators around the place would otherwise take a part of it."""
    parent = place.parent.type if place.parent else ""
    is_dotted = field_of(place) in _TIGHT and parent.startswith(("attr", "member", "subs", "call"))
    is_operand = parent.startswith(("binary", "unary")) and not code.type.startswith("await")
    return f"({text})" if code.type.startswith(_LOOSE) and (is_dotted or is_operand) else text
