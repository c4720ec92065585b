"""The definitions, imports and references of one file. Lines count from 1, columns from 0."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.symbols.imports import Import
from regreen_experts.symbols.languages import Language, parse, query

Kind = Literal["function", "class", "constant"]

_KINDS: dict[str, Kind] = {
    "test": "function",
    "suite": "class",
    "function": "function",
    "class": "class",
    "scope": "class",
    "constant": "constant",
}
"""By a query's capture. Of two for one node, the first counts. A `scope` only lends its name."""
_OWNER = re.compile(r"(?:[&*(\s]|'\w+|mut |dyn |\w+::)*(?:module\.)?(?!exports\b|this\b)([\w$]+)?")


class Symbol(Struct, frozen=True):
    file: str
    name: str
    """Qualified, as in `Class.method`. A function inside a function is a part of the outer one."""
    kind: Kind
    line: int
    """The first line, decorators included."""
    end_line: int
    name_line: int
    name_column: int
    """In code points."""
    is_test: bool = False
    titles: tuple[str, ...] = ()
    """For a test or suite that is named by a string: its suites' titles, and then its own."""

    @property
    def lines(self) -> range:
        return range(self.line, self.end_line + 1)

    @property
    def path(self) -> tuple[str, ...]:
        return self.titles or tuple(self.name.split("."))

    @property
    def short_name(self) -> str:
        return self.titles[-1] if self.titles else self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        """The short name of the class, type or module that it is a member of."""
        return "".join(self.path[-2:-1])


class Reference(Struct, frozen=True):
    name: str
    line: int
    column: int
    is_call: bool
    receiver: str
    """The text before the dot, if there is one."""
    byte: int = 0

    @property
    def place(self) -> tuple[int, int]:
        return self.line, self.column


class Outline(Struct, frozen=True, dict=True):
    symbols: tuple[Symbol, ...] = ()
    imports: tuple[Import, ...] = ()
    has_errors: bool = False
    test_lines: tuple[range, ...] = ()
    """The tests and their helpers, where a source file holds some."""

    @cached_property
    def by_short_name(self) -> Mapping[str, Sequence[Symbol]]:
        found = defaultdict(list)
        for symbol in self.symbols:
            found[symbol.short_name].append(symbol)
        return dict(found)

    @property
    def tests(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.is_test]

    def is_test_line(self, line: int) -> bool:
        return any(line in lines for lines in self.test_lines)

    def at(self, line: int) -> Symbol | None:
        """The innermost symbol around a line."""
        return next((s for s in reversed(self.symbols) if s.line <= line <= s.end_line), None)

    def named(self, name: str) -> Symbol | None:
        """The last symbol with this qualified name, which is the one in force."""
        return next((s for s in reversed(self.symbols) if s.name == name), None)


def text_of(node: Node) -> str:
    return (node.text or b"").decode()


def outline_of(language: Language, file: str, text: str) -> Outline:
    root = parse(language, text).root_node
    matches = [
        {role: nodes[0] for role, nodes in captures.items()}
        for _, captures in query(language, "definitions", "imports").matches(root)
    ]
    test_lines = tuple(_test_lines(matches))
    symbols = tuple(_symbols(language, file, text.encode(), matches, test_lines))
    if language.test_mark:
        test_lines += tuple(range(s.line, s.end_line + 1) for s in symbols if s.is_test)
    imports: list[Import] = []
    for match in matches:
        if place := match.get("module") or match.get("path"):
            words = {role: text_of(node) for role, node in match.items()}
            imports += language.read_import(words, place.start_point[0] + 1)
    return Outline(symbols, tuple(imports), root.has_error, test_lines)


def _symbols(
    language: Language,
    file: str,
    data: bytes,
    matches: list[dict[str, Node]],
    test_lines: tuple[range, ...],
) -> Iterator[Symbol]:
    holds_tests = re.search(language.test_file, file) is not None
    found = [(match, role) for role in _KINDS for match in matches if role in match]
    around: list[tuple[Node, Symbol]] = []
    for match, role in sorted(found, key=lambda pair: pair[0][pair[1]].start_byte):
        node, kind = match[role], _KINDS[role]
        while around and around[-1][0].end_byte <= node.start_byte:
            around.pop()
        outer = around[-1][1] if around else None
        # A constant can hold functions, as an object in JavaScript does.
        holds = ("class", "constant") if kind == "function" else ("class",)
        if outer and (outer.kind not in holds or around[-1][0] == node):
            continue
        first, whole = _extent(language, node)
        name, titles = match.get("name") or match["title"], tuple[str, ...]()
        if "title" in match:
            if not (holds_tests or any(first.start_point[0] + 1 in own for own in test_lines)):
                continue
            titles = (*(outer.titles if outer else ()), _title(name))
            qualified = " > ".join(titles)
        else:
            own = _owner(name) if role == "scope" else text_of(name)
            owner = _owner(match["owner"]) if "owner" in match else ""
            qualified = ".".join(filter(None, (outer.name if outer else "", owner, own)))
        is_test = role == "test"
        if role == "function" and language.test_name:
            is_test = holds_tests and re.search(language.test_name, qualified) is not None
        elif role == "function" and language.test_mark:
            marks = re.sub(r"//.*", "", data[first.start_byte : name.start_byte].decode())
            is_test = re.search(language.test_mark, marks) is not None
        symbol = Symbol(
            file,
            qualified,
            kind,
            line=first.start_point[0] + 1,
            end_line=whole.end_point[0] + 1,
            name_line=name.start_point[0] + 1,
            name_column=_column(data, name) + name.type.endswith("string"),
            is_test=is_test,
            titles=titles,
        )
        around.append((node, symbol))
        if role != "scope":
            yield symbol


def _extent(language: Language, node: Node) -> tuple[Node, Node]:
    """The nodes with which a definition starts and ends."""
    while (parent := node.parent) and parent.type in language.wrappers:
        if sum(child.type == node.type for child in parent.children) > 1:
            break
        node = parent
    first = node
    before = node.prev_named_sibling if language.prefixes else None
    while before and (before.type in language.prefixes or before.is_extra):
        first = first if before.is_extra else before
        before = before.prev_named_sibling
    return first, node


def _test_lines(matches: list[dict[str, Node]]) -> Iterator[range]:
    """`@tests` is test code, and so is what holds a `@tests_around` or follows a `@tests_next`."""
    for match in matches:
        first = last = match.get("tests")
        if mark := match.get("tests_around"):
            first = last = mark.parent
        elif mark := match.get("tests_next"):
            first = last = mark
            while last and (last.type == mark.type or last.is_extra):
                last = last.next_named_sibling
        if first and last:
            yield range(first.start_point[0] + 1, last.end_point[0] + 2)


def _owner(node: Node) -> str:
    """`Cart` for `*Cart[T]`, `&'a shop::Cart<T>` or `Cart.prototype`."""
    found = _OWNER.match(text_of(node))
    return (found[1] or "") if found and found[1] != "module" else ""


def _title(node: Node) -> str:
    """What a string says. A title that is worked out is a blank, as in a template."""
    if node.parent and node.parent.child_by_field_name("name") == node:
        return text_of(node)
    if not node.type.endswith("string"):
        return "${" + " ".join(text_of(node).replace("}", ")").split()) + "}"
    escapes = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}
    said = re.sub(
        r"\\(?:(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})|(.))",
        lambda found: chr(int(found[1][1:], 16)) if found[1] else escapes.get(found[2], found[2]),
        text_of(node)[1:-1],
    )
    return said.replace("\0", "${NUL}")


def references_in(language: Language, text: str) -> tuple[Reference, ...]:
    """Every use of a name, the names of definitions included, in the order of the text."""
    data = text.encode()
    names: list[Node] = []
    calls: set[int] = set()
    receivers: dict[int, str] = {}
    for _, captures in query(language, "references").matches(parse(language, text).root_node):
        if "reference" in captures:
            names += captures["reference"]
        elif "call" in captures:
            calls.add(captures["call"][0].start_byte)
        else:
            receivers[captures["member"][0].start_byte] = text_of(captures["receiver"][0])
    return tuple(
        Reference(
            text_of(name),
            name.start_point[0] + 1,
            _column(data, name),
            name.start_byte in calls,
            receivers.get(name.start_byte, ""),
            name.start_byte,
        )
        for name in sorted(names, key=lambda name: name.start_byte)
    )


def _column(data: bytes, node: Node) -> int:
    return len(data[node.start_byte - node.start_point[1] : node.start_byte].decode())
