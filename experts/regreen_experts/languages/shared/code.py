"""A tree-sitter node that knows its parent, its role and its text, and is never None."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from tree_sitter import Node

from regreen_experts.symbols import text_of


class Code:
    """A part that is not there is `NOTHING`, which is false and has no parts."""

    def __init__(
        self, node: Node | None, names: Mapping[str, str], parent: "Code | None", role: str = ""
    ) -> None:
        """`names` renames the types of its nodes, for rules that serve several grammars."""
        self._node, self._names = node, names
        self.parent: Code = self if parent is None else parent
        self.role = role
        kind = node.type if node else ""
        self.type = names.get(kind, kind)
        self.named = bool(node and node.is_named and not node.is_extra)
        self.start, self.end = node.byte_range if node else (0, 0)
        self.line = node.start_point[0] + 1 if node else 0
        self.end_line = node.end_point[0] + 1 if node else 0

    def __bool__(self) -> bool:
        return self._node is not None

    def __getitem__(self, role: str) -> "Code":
        for child in self.children:
            if child.role == role:
                return child
        return NOTHING

    @cached_property
    def text(self) -> str:
        return text_of(self._node) if self._node else ""

    @cached_property
    def children(self) -> list["Code"]:
        """Its parts, with the punctuation and comments between them."""
        node = self._node
        if node is None:
            return []
        return [
            Code(child, self._names, self, node.field_name_for_child(at) or "")
            for at, child in enumerate(node.children)
        ]

    @cached_property
    def parts(self) -> list["Code"]:
        return [child for child in self.children if child.named]

    @property
    def first(self) -> "Code":
        return self.parts[0] if self.parts else NOTHING

    @property
    def last(self) -> "Code":
        return self.parts[-1] if self.parts else NOTHING

    def sibling(self, step: int) -> "Code":
        siblings = self.parent.parts
        at = siblings.index(self) + step if self in siblings else -1
        return siblings[at] if 0 <= at < len(siblings) else NOTHING

    def walk(self) -> Iterator["Code"]:
        """It and all its parts, in the order of the text."""
        stack = [self]
        while stack:
            code = stack.pop()
            yield code
            stack.extend(reversed(code.parts))

    def find(self, *types: str) -> list["Code"]:
        if types not in self._found:
            self._found[types] = [code for code in self.walk() if code.type in types]
        return list(self._found[types])

    @cached_property
    def _found(self) -> "dict[tuple[str, ...], list[Code]]":
        return {}

    def ancestors(self) -> Iterator["Code"]:
        code = self.parent
        while code:
            yield code
            code = code.parent

    def inside(self, *types: str) -> "Code":
        """The nearest node around it of one of these types."""
        return next((code for code in self.ancestors() if code.type in types), NOTHING)

    def holds(self, other: "Code") -> bool:
        return self.start <= other.start and other.end <= self.end

    def with_part(self, part: "Code", text: str) -> str:
        """Its text with one part replaced."""
        data = self.text.encode()
        before, after = data[: part.start - self.start], data[part.end - self.start :]
        return before.decode() + text + after.decode()


NOTHING = Code(None, {}, None)
