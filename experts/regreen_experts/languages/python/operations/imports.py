"""Writes, adds and takes apart Python's imports."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.python.names.modules import outermost
from regreen_experts.languages.python.replies.imports import import_place
from regreen_experts.languages.python.syntax import import_statement
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.lists import (
    line_break,
    span_of,
    without_item,
    without_lines,
)
from regreen_experts.languages.shared.operations.records import Definition, Use
from regreen_experts.languages.shared.words import shared_start
from regreen_experts.symbols import Import, text_of
from regreen_experts.symbols.versions import parts


def module_path(file: str) -> PurePosixPath:
    return PurePosixPath(file.removesuffix(".py").removesuffix("/__init__"))


def module_name(sources: Sources, file: str) -> str:
    path = module_path(file).parts
    return ".".join(path[outermost(sources, path) :])


def relative_name(importer: str, module: PurePosixPath) -> str:
    here = PurePosixPath(importer).parent.parts
    shared = shared_start(module.parts, here)
    return "." * (1 + len(here) - shared) + ".".join(module.parts[shared:])


def name_from(code: Codebase, importer: str, file: str, is_relative: bool | None = None) -> str:
    """A module's name as the importer would spell it."""
    if is_relative is None:
        is_relative = any(i.module.startswith(".") for i in code.index.outline(importer).imports)
    if is_relative and importer.partition("/")[0] == file.partition("/")[0]:
        return relative_name(importer, module_path(file))
    return module_name(code.index.sources, file)


def as_in(code: Codebase, file: str, name: str, other: str) -> Import | None:
    """The import that gives a file what a name means in another."""
    if code.at_top(other, name):
        return Import(name_from(code, file, other), name, "", 0)
    for one in code.index.outline(other).imports:
        if one.bound == name:
            homes = code.module_files(other, one) if one.module.startswith(".") else ()
            return replace(one, module=name_from(code, file, homes[0])) if homes else one
    return None


def importing(code: Codebase, file: str, one: Import) -> Edit:
    """Adds an import: to a list of names from that module, if the file writes such lists."""
    text, data = code.index.read(file), code.data(file)
    statements = [n for n in parts(code.root(file)) if n.type == "import_from_statement"]
    modules = [text_of(parts(each)[0]) for each in statements]
    if one.name and modules.count(one.module) == 1 and len(set(modules)) == len(modules):
        items = statements[modules.index(one.module)].children_by_field_name("name")
        if items:
            is_tall = items[0].start_point[0] > (items[0].parent or items[0]).start_point[0]
            comma = "," + (line_break(data, items[0].start_byte) if is_tall else " ")
            new = import_statement(one).partition(" import ")[2]
            later = [item for item in items if _order(text_of(item)) > _order(new)]
            at = later[0].start_byte if later else items[-1].end_byte
            return Edit(file, at, at, new + comma if later else comma + new)
    row, before, after = import_place(text, one)
    at, end = len("".join(split_lines(text)[:row]).encode()), line_break(data, 0).rstrip(" \t")
    before += "\n" * (at == len(data) > 0 and not data.endswith(b"\n"))
    return Edit(file, at, at, f"{before}{import_statement(one)}\n{after}".replace("\n", end))


def _order(name: str) -> tuple[bool, bool, str]:
    return not name.isupper(), not name[0].isupper(), name.lower()


def item_of(node: Node) -> Node:
    """The entry of an import that a name stands in, with its alias."""
    while node.parent and node.parent.type in ("dotted_name", "aliased_import"):
        node = node.parent
    return node


def without_import(code: Codebase, file: str, item: Node) -> Edit:
    statement, data = item.parent or item, code.data(file)
    items = statement.children_by_field_name("name")
    if len(items) > 1:
        return without_item(file, data, items, item)
    return without_statement(code, file, statement)


def without_statement(code: Codebase, file: str, statement: Node) -> Edit:
    block = statement.parent
    if block and block.type == "block" and len(parts(block)) == 1:
        return Edit(file, *span_of(statement), "pass")
    return without_lines(file, code.data(file), *span_of(statement))


def taken_from(code: Codebase, file: str, item: Node, module: str, text: str) -> list[Edit]:
    """Makes one entry of `from a import b, c` come from another module, and read as `text`."""
    statement, data = item.parent or item, code.data(file)
    origin = parts(statement)[0]
    new = f"from {module} import {text}" if module else f"import {text}"
    if text_of(origin) == module:
        return [Edit(file, *span_of(item), text)]
    if len(statement.children_by_field_name("name")) == 1:
        return [Edit(file, *span_of(statement), new)]
    end = data.find(b"\n", statement.end_byte)
    end = len(data) if end < 0 else end - (data[end - 1 : end] == b"\r")
    line = Edit(file, end, end, line_break(data, statement.start_byte) + new)
    return [without_import(code, file, item), line]


def redirected(
    code: Codebase, file: str, uses: Sequence[Use], old: Definition, new: Definition
) -> Iterator[Leftover]:
    def renamed(use: Use) -> list[Edit]:
        return [code.renamed(use, old.name, new.name, False)] * (old.name != new.name)

    is_home = file == old.file
    wanted = Import(name_from(code, file, new.file), new.name, "", 0)
    for use in uses:
        node, edits = use.node, renamed(use)
        receiver = code.receiver(node) if use.role == "member" else None
        if use.role == "import" and (statement := code.import_around(node)):
            origin = text_of(parts(statement)[0])
            item = item_of(node)
            if old.file in code.module_files(file, Import(origin, "", "", 0)):
                if node.start_byte != item.start_byte:
                    continue
                module = name_from(code, file, new.file, origin.startswith("."))
                text = " as ".join(
                    new.name if w == old.name else w for w in text_of(item).split()[::2]
                )
                is_there = file == new.file or code.at_top(file, new.name)
                edits = (
                    [without_import(code, file, item)]
                    if is_there
                    else taken_from(code, file, item, module, text)
                )
        elif receiver and node.parent:
            holder = code.holder(file, receiver)
            if holder and old.file in holder.files:
                edits = _qualified(code, file, node.parent, receiver, wanted, new.file)
        elif use.role == "string" and text_of(node).startswith(f"{code.module_title(old.file)}."):
            # Where the old module still calls it, that is where a test must patch it.
            if not code.mentions(old.file, old.name):
                path = f"{code.module_title(new.file)}.{new.name}"
                edits = [Edit(file, node.start_byte, use.start + len(old.name.encode()), path)]
        elif is_home and not code.has_name(file, new.name, node):
            edits.append(importing(code, file, wanted))
        if edits:
            leftover = code.leftover(file, node, edits, use.is_sure)
            yield replace(leftover, is_test=leftover.is_test or use.role == "example")


def _qualified(
    code: Codebase, file: str, whole: Node, receiver: Node, wanted: Import, home: str
) -> list[Edit]:
    """For `old_module.name`."""
    if file == home:
        return [Edit(file, *span_of(whole), wanted.name)]
    package, dot, last = wanted.module.rpartition(".")
    if ("." in text_of(receiver) and not wanted.module.startswith(".")) or not dot:
        prefix, one = wanted.module, Import(wanted.module, "", "", 0)
    else:
        prefix, one = last, Import(package if package.strip(".") else package + dot, last, "", 0)
    imports = code.index.outline(file).imports
    if any((own.module, own.name, own.alias) == (one.module, one.name, "") for own in imports):
        return [Edit(file, *span_of(whole), f"{prefix}.{wanted.name}")]
    if not last or (one.name and code.has_name(file, last, whole)):
        prefix, one = "", wanted
    text = ".".join(filter(None, (prefix, wanted.name)))
    return [Edit(file, *span_of(whole), text), importing(code, file, one)]
