"""Renames and moves in JavaScript and TypeScript, with ES modules or CommonJS."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.curly import CurlyCodebase
from regreen_experts.languages.shared.operations.interface import Operations
from regreen_experts.languages.shared.operations.lists import (
    line_break,
    span_of,
    without_item,
    without_lines,
)
from regreen_experts.languages.shared.operations.records import Definition, Holder, Kind, Use
from regreen_experts.symbols import text_of
from regreen_experts.symbols.name_rules import files_of
from regreen_experts.symbols.variables import FUNCTIONS, around
from regreen_experts.symbols.versions import call_of, parts, walk

_LOADERS = re.compile(
    r"require|import|resolve|(do|un|unstable_)?[mM]ock(Module)?|(require|import)(Actual|Mock)"
)
_LOADED = re.compile(r"""(?:await )?(?:require|import)\(\s*["']([^"']+)["']\s*\)""")
_EXPORTS = ("exports", "module.exports")
_SHORTHAND, _PATTERN = "shorthand_property_identifier", "shorthand_property_identifier_pattern"


class JavaScriptCodebase(CurlyCodebase):
    kinds: ClassVar[Mapping[str, Kind]] = {
        **dict.fromkeys(("function_declaration", "generator_function_declaration"), "function"),
        **dict.fromkeys(("method_definition", "method_signature"), "function"),
        **dict.fromkeys(("class_declaration", "abstract_class_declaration"), "class"),
        **dict.fromkeys(("interface_declaration", "enum_declaration"), "class"),
        **dict.fromkeys(("public_field_definition", "property_signature"), "constant"),
        **dict.fromkeys(("variable_declarator", "enum_assignment"), "constant"),
        "abstract_method_signature": "function",
        "type_alias_declaration": "class",
    }

    def kind_of(self, node: Node) -> Kind | None:
        value = node.child_by_field_name("value") if node.type in self.kinds else None
        if value and _LOADED.match(text_of(value)):
            return None
        return "function" if value and value.type in FUNCTIONS else super().kind_of(node)

    def defined_in(self, file: str, scope: Node, owner: str) -> Iterator[Definition]:
        for each in super().defined_in(file, scope, owner):
            yield each
            if each.node.parent == scope and not (each.kind == "class" or scope.type == "object"):
                yield from _fields(each)
        for node in parts(scope):
            if scope.type == "enum_body" and node.type == "property_identifier":
                yield Definition(file, owner, text_of(node), "field", node, node)
            elif scope.type == "program" and node.type == "expression_statement":
                yield from self._exported(file, parts(node)[0])

    def _exported(self, file: str, node: Node) -> Iterator[Definition]:
        """`exports.total = ...`, and the functions that are written within `module.exports`."""
        left, right = (node.child_by_field_name(own) for own in ("left", "right"))
        if not (left and right) or right.type == "identifier":
            return
        name = left.child_by_field_name("property")
        if text_of(left) == "module.exports" and right.type == "object":
            for entry in parts(right):
                key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
                value = entry.child_by_field_name("value") or entry
                if key and value.type in FUNCTIONS:
                    yield Definition(file, "", text_of(key), "function", entry, key)
        elif name and text_of(left).rpartition(".")[0] in _EXPORTS:
            is_function = right.type in FUNCTIONS
            yield Definition(
                file, "", text_of(name), "function" if is_function else "constant", node, name
            )

    def import_around(self, node: Node) -> Node | None:
        if statement := around(node, ("import_statement", "export_statement")):
            is_import = statement.child_by_field_name("source") is not None
            if is_import:
                return statement
        declarator = around(node, ("variable_declarator",))
        value = declarator.child_by_field_name("value") if declarator else None
        is_required = (
            value and text_of(value).startswith("require(") and node.end_byte < value.start_byte
        )
        return declarator if is_required else None

    def is_bare(self, node: Node) -> bool:
        if self.import_around(node) or field_of(node) == "alias":
            return False
        return node.type == _SHORTHAND or super().is_bare(node)

    def receiver(self, node: Node) -> Node | None:
        parent = node.parent
        is_key = node.type == _PATTERN or field_of(node) == "key"
        whole = (
            parent.parent
            if parent and parent.type in ("pair", "pair_pattern", "object_assignment_pattern")
            else parent
        )
        if whole and whole.parent and (is_key or node.type == _SHORTHAND):
            return None if self.import_around(node) else _source_of(whole)
        return super().receiver(node)

    def type_of(self, file: str, node: Node) -> str:
        if node.type == "type_annotation":
            return text_of(node).lstrip(": ").partition("<")[0]
        if node.type == "super":
            owner = self.class_named(file, self.owner_around(file, node))
            return next((base.name for base in self.bases(owner)), "") if owner else ""
        return super().type_of(file, node)

    def module_named(self, file: str, receiver: Node) -> Sequence[str]:
        text = text_of(receiver)
        if text in _EXPORTS:
            return [file]
        if receiver.type == "string":
            return files_of(self.index.sources, file, text[1:-1])
        if loaded := _LOADED.fullmatch(
            text.removeprefix("(").removesuffix(")") if text[0] == "(" else text
        ):
            return files_of(self.index.sources, file, loaded[1])
        return super().module_named(file, receiver)

    def keeps_name(self, file: str, old: str, new: str) -> bool:
        was, now = re.escape(old), re.escape(new)
        pattern = rf"\b{now} as {was}\b|exports(\.{was} = | = \{{[^}}]*\b{was}: ){now}\b"
        return re.search(pattern, self.index.read(file)) is not None

    def in_strings(self, file: str, name: str) -> Iterator[tuple[Use, Holder | None]]:
        for start, node in self.occurrences(file, name):
            string = (
                node.parent if node.type == "string_fragment" and text_of(node) == name else None
            )
            call = string.parent.parent if string and string.parent else None
            called, _, given = call_of(call) if call else ("", None, [])
            if called in ("spyOn", "stub", "spy", "method") and given[1:2] == [string]:
                spied = given[0]
                is_prototype = text_of(spied).endswith(".prototype")
                yield (
                    Use(file, node, start, "string"),
                    self.holder(file, parts(spied)[0] if is_prototype else spied),
                )

    def renamed(self, use: Use, old: str, new: str, is_member: bool) -> Edit:
        node, whole = use.node, use.node.parent
        if (node.type == _PATTERN and use.role != "import") or (
            node.type == _SHORTHAND and is_member
        ):
            new = f"{new}: {old}"
        elif node.type == _SHORTHAND and whole and not _is_exports(whole):
            new = f"{old}: {new}"
        return super().renamed(use, old, new, is_member)

    def callers_name(self, definition: Definition) -> Definition | None:
        return self.owner_of(definition) if definition.name == "constructor" else None

    def moved_modules(
        self, old: Codebase, file: str, moves: Mapping[str, str]
    ) -> Iterator[tuple[str, Leftover]]:
        origin = next((was for was, now in moves.items() if now == file), file)
        stems = {part.partition(".")[0] for was in moves for part in was.split("/")[-2:]}
        if origin == file and not any(stem in self.index.read(file) for stem in stems):
            return
        for node in walk(self.root(file)):
            call = node.parent.parent if node.type == "string" and node.parent else None
            is_loaded = call and _LOADERS.fullmatch(call_of(call)[0])
            if node.type == "string" and (is_loaded or field_of(node) == "source"):
                path = text_of(node)[1:-1]
                for was in files_of(old.index.sources, origin, path):
                    if not files_of(self.index.sources, file, path):
                        new = _respelled(path, file, was, moves.get(was, was))
                        edit = Edit(file, node.start_byte + 1, node.end_byte - 1, new)
                        if was in moves or origin in moves:
                            yield was if was in moves else origin, self.leftover(file, node, [edit])

    def redirected(
        self, file: str, uses: Sequence[Use], old: Definition, new: Definition
    ) -> Iterator[Leftover]:
        for use in uses:
            edits = [self.renamed(use, old.name, new.name, False)] * (old.name != new.name)
            receiver = self.receiver(use.node) if use.role == "member" else None
            if statement := use.role == "import" and self.import_around(use.node):
                edits = self._split(file, statement, use.node, old, new) or edits
            elif receiver and use.node.parent and old.file in self.module_named(file, receiver):
                is_free = use.node.parent.type == "member_expression" and not self.has_name(
                    file, new.name, use.node
                )
                edits = [
                    Edit(file, *span_of(use.node.parent), new.name),
                    self._importing(file, new),
                ] * is_free
            elif file == old.file and not self.has_name(file, new.name, use.node):
                edits.append(self._importing(file, new))
            if edits or use.role == "member":
                yield self.leftover(file, use.node, edits, use.is_sure)

    def _split(
        self, file: str, statement: Node, name: Node, old: Definition, new: Definition
    ) -> list[Edit]:
        """Takes one name out of an import, into a copy of that import with the other path."""
        data, item = self.data(file), name if name.type == _PATTERN else name.parent or name
        path = next(node for node in walk(statement) if node.type == "string_fragment")
        if old.file not in files_of(self.index.sources, file, text_of(path)) or not item.parent:
            return []
        whole = (
            statement.parent
            if statement.type == "variable_declarator" and statement.parent
            else statement
        )
        items, spelled = parts(item.parent), _respelled(text_of(path), file, old.file, new.file)
        text = new.name + text_of(item).removeprefix(old.name)
        is_alone = len(items) == 1 and b"," not in data[whole.start_byte : item.start_byte]
        gone = (
            without_lines(file, data, *span_of(whole))
            if is_alone
            else Edit(file, *span_of(item), "")
        )
        gone = without_item(file, data, items, item) if items[1:] else gone
        if file == new.file:
            return [gone]
        if is_alone:
            return [Edit(file, *span_of(item), text), Edit(file, *span_of(path), spelled)]
        word = re.match(r"\w+( type\b)?", text_of(whole))
        end = (
            data[item.parent.end_byte : path.start_byte]
            + spelled.encode()
            + data[path.end_byte : whole.end_byte]
        )
        start = line_break(data, whole.start_byte) + (word[0] if word else "")
        line = f"{start} {{ {text} }}{end.decode()}"
        return [gone, Edit(file, whole.end_byte, whole.end_byte, line)]

    def _importing(self, file: str, new: Definition) -> Edit:
        text = self.index.read(file)
        model = re.search(
            r"""(?:from |require\()(["'])(\.[^"']*)""", text + self.index.read(new.file)
        )
        is_common = "require(" in text or "module.exports" in text
        quote = model[1] if model else '"'
        like = model[2] if model else "./a" + ".js" * (not is_common and file.endswith("js"))
        path = quote + _respelled(like, file, new.file, new.file) + quote
        line = (
            f"const {{ {new.name} }} = require({path})"
            if is_common
            else f"import {{ {new.name} }} from {path}"
        )
        return import_edit(file, text, line + ";" * bool(re.search(r"(?m);\s*$", text)))


def _respelled(path: str, importer: str, was: str, now: str) -> str:
    """The path of the file `now`, in the style of one that led to the file `was`."""
    suffix = re.search(r"\.([cm]?[jt]sx?|vue)$", path)
    old, new = (posixpath.splitext(own)[0] for own in (was, now))
    if not suffix and not path.endswith("/index"):
        old, new = (own.removesuffix("/index") for own in (old, new))
    ending = suffix[0] if suffix else ""
    alias, _, rest = path.removesuffix(ending).partition("/")
    top = old.removesuffix(rest)
    if not alias.startswith(".") and rest and top != old and new.startswith(top):
        return f"{alias}/{new.removeprefix(top)}{ending}"
    relative = posixpath.relpath(f"/{new}", f"/{posixpath.dirname(importer)}")
    return ("" if relative.startswith("..") else "./") + relative + ending


def _source_of(whole: Node) -> Node | None:
    """For an object or its pattern: its declared type, its value, or the module that it mocks."""
    above = whole.parent or whole
    if whole.type == "object_pattern":
        return above.child_by_field_name("type") or above.child_by_field_name("value") or whole
    if _is_exports(whole):
        return above.child_by_field_name("left")
    if call := around(whole, ("call_expression",)):
        called, _, given = call_of(call)
        if _LOADERS.fullmatch(called) and around(whole, ("object",)) is None:
            return given[0]
    if above.type == "return_statement" and (function := around(above, FUNCTIONS)):
        return function.child_by_field_name("return_type") or whole
    return above.child_by_field_name("type") or whole


def _is_exports(whole: Node) -> bool:
    left = whole.parent.child_by_field_name("left") if whole.parent else None
    return left is not None and text_of(left) == "module.exports"


def _fields(definition: Definition) -> Iterator[Definition]:
    """What a constructor sets on `this`, and the keys of a constant or of a result."""
    file, is_constructor = definition.file, definition.name == "constructor"
    for node in walk(definition.node):
        name = None
        if (
            is_constructor
            and node.type == "assignment_expression"
            and text_of(node).startswith("this.")
        ):
            name = parts(parts(node)[0])[-1]
        elif is_constructor and node.type == "required_parameter" and len(parts(node)) > 2:
            name = node.child_by_field_name("pattern")
        elif node.parent and node.parent.type == "object" and (above := node.parent.parent):
            key = node.child_by_field_name("key") or node.child_by_field_name("name")
            is_kept = above == definition.node or above.type == "return_statement"
            name = None if not is_kept else node if node.type == _SHORTHAND else key
        if name and "identifier" in name.type:
            owner = definition.owner if is_constructor else definition.name
            yield Definition(file, owner, text_of(name), "field", node, name)


OPERATIONS = Operations(JavaScriptCodebase)
