"""Definitions, their parameters, and the places that use them."""

from typing import Literal

from msgspec import Struct
from tree_sitter import Node

Kind = Literal["function", "class", "constant", "field"]


class Definition(Struct, frozen=True):
    file: str
    owner: str
    """The short name of its class or type, if it is a member."""
    name: str
    kind: Kind
    node: Node
    name_node: Node
    is_weak: bool = False
    """Whether it only assigns to a field, outside the constructor."""

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Holder(Struct, frozen=True):
    """What a member is looked up in. With neither files nor classes, it is not the project's."""

    files: tuple[str, ...] = ()
    """Those of a module."""
    classes: tuple[Definition, ...] = ()
    """A class, and then its bases."""
    is_class: bool = False
    """Whether it is the class itself, and no instance."""


class Use(Struct, frozen=True):
    file: str
    node: Node
    start: int
    """The byte at which the name starts. In a string, that is within the node."""
    role: Literal["bare", "member", "import", "override", "string", "example"]
    is_sure: bool = True


class Parameter(Struct, frozen=True):
    name: str
    node: Node
    default: str = ""
    """The code of its default value. Empty if an argument is required."""
    kind: Literal["plain", "positional", "keyword", "rest", "keywords"] = "plain"

    @property
    def has_position(self) -> bool:
        return self.kind in ("plain", "positional")

    @property
    def is_required(self) -> bool:
        return not self.default and self.kind not in ("rest", "keywords")


class Argument(Struct, frozen=True):
    start: int
    end: int
    text: str
    value: str
    keyword: str = ""


class Call(Struct, frozen=True):
    node: Node
    """The list of arguments, with its brackets."""
    arguments: tuple[Argument, ...]
    skipped: int = 0
    """How many of the first arguments fill no listed parameter, such as an explicit `self`."""
    is_partial: bool = False
    """Whether more arguments may come, from a spread or from a later call."""
