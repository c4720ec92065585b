"""Leads a file's imports, and the paths in its strings, to the new place of a module."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover
from regreen_experts.languages.python.names.modules import find_module, module_file
from regreen_experts.languages.python.operations.imports import (
    module_name,
    module_path,
    relative_name,
    taken_from,
)
from regreen_experts.languages.python.operations.strings import DOTTED
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.lists import span_of
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import parts, walk

Found = Iterator[tuple[str, Leftover]]


class MovedModules:
    def __init__(self, old: Codebase, code: Codebase, file: str, moves: Mapping[str, str]) -> None:
        self._old, self._code, self._file, self._moves = old, code, file, moves
        self._old_file = next((was for was, now in moves.items() if now == file), file)

    def leftovers(self) -> Found:
        code, file = self._code, self._file
        text = code.index.read(file)
        words = {part for was in self._moves for part in module_path(was).parts[-2:]}
        if self._old_file == file and not any(word in text for word in words):
            return
        for node in walk(code.root(file)):
            if node.type == "import_from_statement":
                yield from self._from_import(node)
            elif node.type == "import_statement":
                for item in node.children_by_field_name("name"):
                    yield from self._plain_import(item)
            elif node.type == "string_content" and DOTTED.fullmatch(text_of(node)):
                yield from self._string(node)

    def _followed(self, name: str) -> tuple[str, str] | None:
        """The file that was moved, and the new name, for a name that no longer leads anywhere."""
        was = _file_of(self._old, self._old_file, name)
        now = self._moves.get(was, was)
        if not was or _file_of(self._code, self._file, name) == now:
            return None
        if was == now and self._old_file == self._file:
            return None
        place, path = was if was != now else self._old_file, module_path(now)
        if name.startswith("."):
            return place, relative_name(self._file, path)
        top = PurePosixPath(*module_path(was).parts[: -name.count(".") - 1])
        if path.is_relative_to(top) and path != top:
            return place, ".".join(path.relative_to(top).parts)
        return place, module_name(self._code.index.sources, now)

    def _from_import(self, statement: Node) -> Found:
        code, file = self._code, self._file
        origin = parts(statement)[0]
        module = text_of(origin)
        whole = self._followed(module)
        is_split = False
        for item in statement.children_by_field_name("name"):
            name, *alias = text_of(item).split()[::2]
            if not (found := self._followed(_joined(module, name))):
                continue
            if whole and found[1] == _joined(whole[1], name):
                continue
            package, dot, last = found[1].rpartition(".")
            package += dot * (not package.strip("."))
            is_taken = (
                last != name and code.mentions(file, last) and code.has_name(file, last, item)
            )
            alias = alias or [name] * bool(is_taken)
            edits = taken_from(code, file, item, package, " as ".join([last, *alias]))
            is_split = True
            yield (
                found[0],
                code.leftover(file, item, [*edits, *self._renamed(name, last) * (not alias)]),
            )
        if whole and not is_split:
            yield whole[0], code.leftover(file, origin, [Edit(file, *span_of(origin), whole[1])])
        elif not is_split and (late := self._converted(statement)):
            yield late

    def _converted(self, statement: Node) -> tuple[str, Leftover] | None:
        """The import has the module's new name, and the code below it still has the old one."""
        code, file = self._code, self._file
        for was, now in self._moves.items():
            old, new = module_path(was).name, module_path(now).name
            if new in map(text_of, statement.children_by_field_name("name")):
                is_ours = _file_of(code, file, _joined(text_of(parts(statement)[0]), new)) == now
                is_unbound = is_ours and not code.has_name(file, old, statement)
                if is_unbound and (edits := self._renamed(old, new)):
                    node = code.root(file).descendant_for_byte_range(edits[0].start, edits[0].end)
                    return was, code.leftover(file, node or statement, edits)
        return None

    def _plain_import(self, item: Node) -> Found:
        code, file = self._code, self._file
        node = item.child_by_field_name("name") or item
        if found := self._followed(name := text_of(node)):
            edits = [Edit(file, *span_of(node), found[1])]
            edits += self._renamed(name, found[1]) * (node == item)
            yield found[0], code.leftover(file, item, edits)

    def _renamed(self, old: str, new: str) -> list[Edit]:
        """Each use of a module by its name in the code."""
        code, file, first = self._code, self._file, old.partition(".")[0]
        edits = []
        for node in code.mentions(file, first) if old != new else ():
            if code.is_bare(node) and not code.is_local(file, first, node):
                while text_of(node) != old and node.parent and node.parent.type == "attribute":
                    node = node.parent
                edits += [Edit(file, *span_of(node), new)] * (text_of(node) == old)
        return edits

    def _string(self, node: Node) -> Found:
        path = re.split("[.:]", text_of(node))
        for count in range(len(path), 0, -1):
            name = ".".join(path[:count])
            if found := self._followed(name):
                edit = Edit(
                    self._file, node.start_byte, node.start_byte + len(name.encode()), found[1]
                )
                # `money.py` and `money.txt` name files, and `money.rate` may be any key.
                call = node.parent and node.parent.parent and node.parent.parent.parent
                is_target = bool(call and re.match(r"[\w.]*(patch|attr|import)", text_of(call)))
                if count > 1 or is_target:
                    yield found[0], self._code.leftover(self._file, node, [edit])
            if _file_of(self._old, self._old_file, name):
                return


def _joined(module: str, name: str) -> str:
    return module + "." * (not module.endswith(".")) + name


def _file_of(code: Codebase, importer: str, name: str) -> str:
    module = find_module(code.index.sources, importer, name)
    return (module_file(code.index.sources, module) if module else None) or ""
