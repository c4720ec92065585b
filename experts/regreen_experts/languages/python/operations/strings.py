"""Names in strings: a target of `mock.patch`, `getattr`, `__all__`, an annotation or a doctest."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.python.operations.calls import head_of
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.records import Definition, Holder, Use
from regreen_experts.symbols import text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import call_of, parts

DOTTED = re.compile(r"\w+(?:[.:]\w+)+")
_BY_NAME = re.compile(r"(?:^|\.)(?:(?:get|set|has|del)attr|object|spy|__setattr__)$")
_GETTERS = ("attrgetter", "methodcaller")
_DEEPEST = 5


def named_in_strings(code: Codebase, file: str, name: str) -> Iterator[tuple[Use, Holder | None]]:
    data = code.data(file)
    for start, node in code.occurrences(file, name):
        if node.type != "string_content" or not (string := node.parent):
            continue
        use, text = Use(file, node, start, "string"), text_of(node)
        before = data[node.start_byte : start].decode()
        if text == name:
            yield from ((use, holder) for holder in _holders(code, file, string))
        elif DOTTED.fullmatch(text) and before:
            yield use, _dotted(code, file, re.split("[.:]", before[:-1])) or Holder()
        elif re.match(r"\s*(>>>|\.\.\.) ", before.rpartition("\n")[2]):
            is_member = before.endswith(".")
            yield Use(file, node, start, "example"), None if is_member else Holder((file,))
        elif _is_annotation(string) and not before.endswith("."):
            yield use, Holder((file,))


def _holders(code: Codebase, file: str, string: Node) -> Iterator[Holder | None]:
    """For a string that is only the name."""
    given = string.parent
    call = given.parent if given and given.type == "argument_list" else None
    function = call.child_by_field_name("function") if call else None
    statement = around(string, ("assignment", "augmented_assignment", "expression_statement"))
    assigned = re.match(r"\w*", text_of(statement) if statement else "")
    if given and function and _BY_NAME.search(text_of(function)) and parts(given)[1:2] == [string]:
        first = parts(given)[0]
        yield code.holder(file, first) if first.type != "string" else None
    elif function and text_of(function).endswith(_GETTERS):
        yield None
    elif mapping := _keyed(string):
        holder = code.holder(file, mapping)
        heads = " ".join(map(head_of, holder.classes)) if holder else ""
        if holder and ("Enum" if holder.is_class else "TypedDict") in heads:
            yield holder
    elif _is_annotation(string) or (assigned and assigned[0] == "__all__"):
        yield Holder((file,))
    elif assigned and assigned[0] in ("__slots__", "__match_args__"):
        yield code.implicit_holder(file, string) or Holder()


def _keyed(string: Node) -> Node | None:
    """`row`, for the string in `row["name"]` or `row.get("name")`."""
    parent = string.parent or string
    if parent.type == "subscript" and not around(string, ("type",)):
        return parts(parent)[0]
    name, receiver, given = call_of(parent.parent) if parent.parent else ("", None, [])
    return receiver if name == "get" and given[:1] == [string] else None


def _is_annotation(string: Node) -> bool:
    annotation = around(string, ("type",))
    return annotation is not None and "Literal" not in text_of(annotation)


def _dotted(code: Codebase, file: str, path: list[str]) -> Holder | None:
    """The module or class that a path such as `shop.cart.Cart` names."""
    sources = code.index.sources
    for count in range(len(path), 0, -1):
        module = find_module(sources, file, ".".join(path[:count]))
        if module and (home := module_file(sources, module)):
            return reached(code, home, path[count:])
    return None


def reached(code: Codebase, file: str, path: list[str]) -> Holder | None:
    """The same for a path that starts among the names at the top of a file."""
    holder: Holder | None = Holder((file,))
    for word in path:
        holder = _member(code, holder.files[0], word) if holder and holder.files else None
    return holder


def _member(code: Codebase, file: str, word: str) -> Holder | None:
    if owner := class_named(code, file, word):
        return Holder(classes=code.lineage(owner), is_class=True)
    for one in code.index.outline(file).imports:
        if one.bound == word:
            inner = one.module + "." * (not one.module.endswith(".")) + one.name
            module = find_module(code.index.sources, file, inner if one.name else one.module)
            if module and (home := module_file(code.index.sources, module)):
                return Holder((home,))
    return None


def class_named(code: Codebase, file: str, name: str, depth: int = 0) -> Definition | None:
    """The class that a name means at the top of a file."""
    if own := code.at_top(file, name):
        return own if own.kind == "class" else None
    for one in code.index.outline(file).imports if depth < _DEEPEST else ():
        for home in code.module_files(file, one) if one.name and one.bound == name else ():
            return class_named(code, home, one.name, depth + 1)
    return None
