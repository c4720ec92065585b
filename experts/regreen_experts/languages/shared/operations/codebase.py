"""One snapshot of a project in one language, as the reading of a change needs it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.shared.operations.records import (
    Argument,
    Call,
    Definition,
    Holder,
    Parameter,
    Use,
)
from regreen_experts.symbols import Import, SymbolIndex, text_of
from regreen_experts.symbols.versions import ancestors, parts

_STATEMENTS = ("_statement", "_declaration", "_definition", "_item", "decorator")
_DEEPEST = 8


class Codebase(ABC):
    """Nodes are compared, so all those of one file come from the tree that `root` gives."""

    has_keywords = False
    """Whether a call can name its arguments."""
    has_bare_members = False
    """Whether a class's methods reach its members with no receiver."""
    has_separate_fields = False
    """Whether a field and a method may share a name."""

    def __init__(self, index: SymbolIndex) -> None:
        """`index` is limited to the language."""
        self.index = index
        self.data = cache(lambda file: index.read(file).encode())
        self.definitions = cache(lambda file: list(self._definitions(file)))
        self.lineage = cache(self._lineage)

    @abstractmethod
    def root(self, file: str) -> Node: ...

    @abstractmethod
    def _definitions(self, file: str) -> Iterable[Definition]:
        """Those at the top of a file and in its classes, in the order of the text."""

    @abstractmethod
    def bases(self, owner: Definition) -> Iterable[Definition]:
        """The project's classes and interfaces from which a class derives directly."""

    @abstractmethod
    def module_files(self, file: str, one: Import) -> Sequence[str]:
        """The files from which an import takes its name."""

    @abstractmethod
    def import_around(self, node: Node) -> Node | None:
        """The import, if the node is a name that it takes from a module."""

    @abstractmethod
    def is_bare(self, node: Node) -> bool:
        """Whether an identifier is looked up among the variables: no member, key or label."""

    @abstractmethod
    def is_local(self, file: str, name: str, node: Node) -> bool:
        """Whether a function around the node has a variable of this name."""

    @abstractmethod
    def receiver(self, node: Node) -> Node | None:
        """What has an identifier as its member: the code before the dot, or a literal's type."""

    @abstractmethod
    def holder(self, file: str, receiver: Node) -> Holder | None:
        """What that code stands for. None if the code does not tell."""

    @abstractmethod
    def parameters(self, definition: Definition) -> list[Parameter] | None:
        """Those that a caller fills. None for what is not called."""

    @abstractmethod
    def moved_modules(
        self, old: "Codebase", file: str, moves: Mapping[str, str]
    ) -> Iterable[tuple[str, Leftover]]:
        """Where a file still counts on a module's old place, each with that place."""

    @abstractmethod
    def redirected(
        self, file: str, uses: Sequence[Use], old: Definition, new: Definition
    ) -> Iterable[Leftover]:
        """Leads a file's uses of a definition to the other file in which it now is."""

    def shares_names(self, file: str, other: str) -> bool:
        """Whether two files see each other's definitions with no import."""
        return file == other

    def home_of(self, file: str, moves: Mapping[str, str]) -> str:
        """The file in which a use that was right before now looks for that file's definitions."""
        return moves.get(file, file)

    def slot(self, definition: Definition) -> str:
        """Of two definitions with one owner and one slot, the later replaces or overloads."""
        return definition.name + "()" * (self.has_separate_fields and definition.kind == "function")

    def fits(self, node: Node, target: Definition) -> bool:
        """Whether an identifier is used in a way that suits this kind of definition."""
        return True

    def keeps_name(self, file: str, old: str, new: str) -> bool:
        """Whether a file still offers the renamed definition to others under its old name."""
        return False

    def implicit_holder(self, file: str, node: Node) -> Holder | None:
        """The class whose member a bare name may be at this place."""
        return None

    def in_strings(self, file: str, name: str) -> Iterable[tuple[Use, Holder | None]]:
        """The strings that name a member of something."""
        return ()

    def renamed(self, use: Use, old: str, new: str, is_member: bool) -> Edit:
        return Edit(use.file, use.start, use.start + len(old.encode()), new)

    def inherits_more(self, owner: Definition) -> bool:
        """Whether a class may have members that the project's code does not show."""
        return False

    def unlisted(self, use: Use) -> Iterable[Edit]:
        """Takes a name out of an import or of a list of exports."""
        return ()

    def without_uses(self, uses: Sequence[Use]) -> Iterable[tuple[Sequence[Edit], bool]]:
        """The ways to take out the code that has these uses, each with whether it is dead code."""
        return ()

    def providing(
        self, file: str, node: Node, names: Iterable[str], like: str
    ) -> list[Edit] | None:
        """The imports that code with these names needs here, as another file has them."""
        return [] if all(self.has_name(file, name, node) for name in names) else None

    def module_title(self, file: str) -> str:
        return file

    def callers_name(self, definition: Definition) -> Definition | None:
        """For a constructor, the class by whose name it is called."""
        return None

    def call_at(self, file: str, node: Node, called: Definition) -> Call | None:
        """The call of which an identifier names the function."""
        for above in (node, *ancestors(node)):
            given = above.child_by_field_name("arguments")
            if given and given.start_byte >= node.end_byte:
                between = self.data(file)[node.end_byte : given.start_byte].strip()
                if given.type in ("arguments", "argument_list") and between[:1] in b"<:":
                    is_spread = any(
                        re.search("spread|splat|variadic", p.type) for p in parts(given)
                    )
                    return Call(given, tuple(map(self.argument, parts(given))), 0, is_spread)
            if above.end_byte > node.end_byte:
                break
        return None

    def argument(self, node: Node) -> Argument:
        return Argument(node.start_byte, node.end_byte, text_of(node), text_of(node))

    def files_with(self, word: str) -> list[str]:
        index = self.index
        return [f for f in index.files if word in index.read(f) and index.is_written(f)]

    def occurrences(self, file: str, word: str) -> Iterator[tuple[int, Node]]:
        """Each place at which a word stands, in code or not, with the smallest node around it."""
        pattern = rb"(?<![\w$])" + re.escape(word.encode()) + rb"(?![\w$])"
        for found in re.finditer(pattern, self.data(file)):
            if node := self.root(file).descendant_for_byte_range(*found.span()):
                yield found.start(), node

    def mentions(self, file: str, word: str) -> list[Node]:
        """The identifiers that are spelled so."""
        nodes = (node for _, node in self.occurrences(file, word))
        return [node for node in nodes if "identifier" in node.type and text_of(node) == word]

    def named(self, name: str) -> list[Definition]:
        files = self.files_with(name)
        return [each for file in files for each in self.definitions(file) if each.name == name]

    def at_top(self, file: str, name: str) -> Definition | None:
        return next((d for d in self.definitions(file) if d.name == name and not d.owner), None)

    def has_name(self, file: str, name: str, node: Node) -> bool:
        """Whether a bare name means anything of the project's at this place."""
        if self.is_local(file, name, node) or self.at_top(file, name):
            return True
        return any(one.bound == name for one in self.index.outline(file).imports)

    def owner_of(self, member: Definition) -> Definition | None:
        if not member.owner:
            return None
        near = [d for d in self.definitions(member.file) if d.name == member.owner]
        around = [d for d in near if d.node.start_byte <= member.node.start_byte < d.node.end_byte]
        found = [d for d in around or near or self.named(member.owner) if d.kind == "class"]
        return max(found, key=lambda d: self.shares_names(d.file, member.file), default=None)

    def members(self, owner: Definition, name: str) -> list[Definition]:
        return [d for d in self.named(name) if d.owner == owner.name and self.owner_of(d) == owner]

    def _lineage(self, owner: Definition) -> tuple[Definition, ...]:
        found = [owner]
        for _ in range(_DEEPEST):
            more = [base for each in found for base in self.bases(each) if base not in found]
            if not more:
                break
            found += dict.fromkeys(more)
        return tuple(found)

    def leftover(
        self, file: str, node: Node, edits: Iterable[Edit] = (), is_sure: bool = True
    ) -> Leftover:
        line, statement = node.start_point[0] + 1, statement_of(node)
        body = statement.child_by_field_name("body") or statement.child_by_field_name("consequence")
        is_in_head = body is not None and node.end_byte <= body.start_byte
        last = body.start_point[0] + (body.type != "block") if body and is_in_head else 0
        receiver = self.receiver(node) if "identifier" in node.type else None
        return Leftover(
            file,
            line,
            range(statement.start_point[0] + 1, max(line, last or statement.end_point[0] + 1) + 1),
            tuple(edits),
            is_sure,
            not self.index.is_source(file, line),
            text_of(receiver) if receiver else "",
        )


def statement_of(node: Node) -> Node:
    for above in (node, *ancestors(node)):
        is_in_block = above.parent is not None and above.parent.type in ("block", "module")
        if is_in_block or above.type.endswith(_STATEMENTS):
            return above
    return node


def field_of(node: Node) -> str:
    """The name of the field that a node fills in its parent."""
    parent = node.parent
    return (parent.field_name_for_child(parent.children.index(node)) or "") if parent else ""
