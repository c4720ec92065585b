"""The `cfg` conditions between a crate's manifest and one of its tests."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from regreen_experts.runners.cargo.manifests import Manifest
from regreen_experts.runners.tools.conditions import Combined, Condition
from regreen_experts.symbols import Symbol, SymbolIndex, language_of
from regreen_experts.symbols.languages import parse
from regreen_experts.symbols.outline import text_of

_ROOTS = ("mod.rs", "lib.rs", "main.rs")


def file_gate(index: SymbolIndex, folder: str, crate: Manifest, file: str) -> Condition:
    """Its target's `required-features`, and the `cfg` on each module down to the file's own."""
    parts: list[Condition] = []
    while file:
        if "feature" in (text := index.read(file)):
            parts += _around(_tree(file, text))
        parts += _required(folder, crate, file)
        file, declaration = _declared_in(index, file)
        parts += _around(declaration)
    return Combined("all", tuple(parts))


def item_gate(index: SymbolIndex, symbol: Symbol) -> Condition:
    if "feature" not in (text := index.read(symbol.file)):
        return None
    point = symbol.name_line - 1, symbol.name_column
    name = _tree(symbol.file, text).descendant_for_point_range(point, point)
    return Combined("all", tuple(_around(name)))


@lru_cache(maxsize=32)
def _tree(file: str, text: str) -> Node:
    language = language_of(file)
    assert language is not None
    return parse(language, text).root_node


def _required(folder: str, crate: Manifest, file: str) -> Iterator[str]:
    for home, targets in (("tests", crate.test), ("src/bin", crate.bin)):
        for own in targets:
            usual = [f"{home}/{own.name}.rs", f"{home}/{own.name}/main.rs"]
            usual += ["src/main.rs"] * (targets is crate.bin and own.name == crate.package.name)
            paths = (posixpath.join(folder, path) for path in ([own.path] if own.path else usual))
            if file in map(posixpath.normpath, paths):
                yield from own.required_features


def _declared_in(index: SymbolIndex, file: str) -> tuple[str, Node | None]:
    """The file above with the `mod` item for this one, and that item."""
    module = posixpath.dirname(file) if file.endswith("/mod.rs") else file.removesuffix(".rs")
    folder, name = posixpath.split(module)
    for parent in (*(posixpath.join(folder, root) for root in _ROOTS), f"{folder}.rs"):
        if parent != file and name not in ("lib", "main") and name in (text := index.read(parent)):
            for item in _tree(parent, text).named_children:
                own = item.child_by_field_name("name") if item.type == "mod_item" else None
                if own and text_of(own).removeprefix("r#") == name:
                    return parent, item
    return "", None


def _around(node: Node | None) -> Iterator[Condition]:
    while node:
        attributes = [own for own in node.children if own.type == "inner_attribute_item"]
        before = node.prev_named_sibling
        while before and (before.type == "attribute_item" or before.type.endswith("comment")):
            attributes += [before] * (before.type == "attribute_item")
            before = before.prev_named_sibling
        for item in attributes:
            yield from _of_attribute(item)
        node = node.parent


def _of_attribute(item: Node) -> Iterator[Condition]:
    for attribute in (own for own in item.named_children if own.type == "attribute"):
        arguments = _arguments(attribute.child_by_field_name("arguments"))
        name = text_of(attribute.children[0])
        if name == "cfg" and arguments:
            yield _condition(arguments[0])
        elif name == "cfg_attr" and any(text_of(own[0]) == "ignore" for own in arguments[1:]):
            yield Combined("not", (_condition(arguments[0]),))


def _arguments(tree: Node | None) -> list[list[Node]]:
    """The tokens between the commas."""
    arguments: list[list[Node]] = [[]]
    for token in tree.children[1:-1] if tree else ():
        if token.type == ",":
            arguments.append([])
        elif not token.type.endswith("comment"):
            arguments[-1].append(token)
    return list(filter(None, arguments))


def _condition(tokens: list[Node]) -> Condition:
    match text_of(tokens[0]):
        case "feature":
            return text_of(tokens[-1]).strip('"')
        case "test":
            return Combined("all", ())
        case "all" | "any" | "not" as how:
            return Combined(how, tuple(map(_condition, _arguments(tokens[-1]))))
    return None
