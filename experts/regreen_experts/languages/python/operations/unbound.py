"""Names that a change has left with nothing to bind them: variables, parameters and imports."""

import builtins
import re
import sys
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.core.spelling import is_typo
from regreen_experts.evidence.operation import Guess, Operation
from regreen_experts.languages.python.edits.families.imports import STANDARD
from regreen_experts.languages.python.operations import dropping, imports
from regreen_experts.languages.python.operations.codebase import PythonCodebase
from regreen_experts.languages.python.operations.fields import first_value
from regreen_experts.languages.python.operations.functions import Function, functions
from regreen_experts.languages.python.operations.parameters import with_parameter
from regreen_experts.languages.python.syntax import IMPORTS, import_statement
from regreen_experts.languages.shared.operations.codebase import field_of, statement_of
from regreen_experts.languages.shared.operations.difference import ChangedFile, Difference
from regreen_experts.languages.shared.operations.lists import line_break, span_of
from regreen_experts.languages.shared.operations.records import Use
from regreen_experts.languages.shared.operations.successors import refitted
from regreen_experts.languages.shared.words import likeness
from regreen_experts.symbols import Import, text_of
from regreen_experts.symbols.variables import around
from regreen_experts.symbols.versions import parts

_MOST_NAMES = 5
_BUILT_IN = {*dir(builtins), "__file__", "__path__", "__class__", "_"}


def unbound_names(difference: Difference) -> Iterator[Operation]:
    old, code = difference.old, difference.new
    assert isinstance(old, PythonCodebase) and isinstance(code, PythonCodebase)
    defined = {(p.old.file, p.old.title) for p in difference.pairs}
    defined |= {(each.file, each.title) for each in difference.removed}
    for file, changed in difference.files.items():
        if (
            any(one.name == "*" for one in code.index.outline(file).imports)
            or code.root(file).has_error
        ):
            continue
        known = functions(difference, file)
        for name in sorted(_touched_words(difference, changed) - _BUILT_IN):
            if code.has_name(file, name, code.root(file)) or (changed.old_file, name) in defined:
                continue
            groups: dict[Function | None, list[Node]] = {}
            is_global = old.has_name(changed.old_file, name, old.root(changed.old_file))
            for node in code.mentions(file, name):
                if (
                    code.is_bare(node)
                    and not code.has_name(file, name, node)
                    and not _is_declared(node)
                ):
                    own = next((each for each in known if each.holds(node)), None)
                    groups.setdefault(None if is_global else own, []).append(node)
            for function, nodes in groups.items():
                yield from _Unbound(difference, code, changed, function, name, nodes).operation()


def _touched_words(difference: Difference, changed: ChangedFile) -> set[str]:
    old = difference.old.index.read(changed.old_file).split("\n")
    new = difference.new.index.read(changed.file).split("\n")
    lines = [
        *(old[at] for at in changed.removed if at < len(old)),
        *(new[at] for at in changed.written if at < len(new)),
    ]
    return set(re.findall(r"(?<![\w.])[^\W\d]\w*", "\n".join(lines)))


def _is_declared(node: Node) -> bool:
    """An annotation is often never evaluated, and a pattern's names are no variables."""
    return (
        around(node, ("type", "case_pattern", "global_statement", "type_alias_statement"))
        is not None
    )


def _is_holder(node: Node) -> bool:
    call = node.parent.parent if node.parent else None
    is_asked = call and re.match(rf"(get|has)attr\({text_of(node)},", text_of(call))
    return field_of(node) == "object" or bool(is_asked)


class _Unbound:
    """One name, in one function or in a whole file."""

    def __init__(
        self,
        difference: Difference,
        code: PythonCodebase,
        changed: ChangedFile,
        function: Function | None,
        name: str,
        nodes: list[Node],
    ) -> None:
        self._difference, self._code, self._file = difference, code, changed.file
        self._changed, self._function, self._name, self._nodes = changed, function, name, nodes
        old = difference.old
        assert isinstance(old, PythonCodebase)
        scopes = old.scopes(changed.old_file)
        self._old_names = function.old_names if function else scopes.bound(scopes.root)
        self._names = (
            function.names if function else code.scopes(self._file).bound(code.root(self._file))
        )
        self._where = f"`{function.title}`" if function else self._file

    def operation(self) -> Iterator[Operation]:
        if self._name in self._old_names:
            yield self._gone()
        elif any(self._difference.is_written(self._file, node) for node in self._nodes):
            top = self._code.scopes(self._file).bound(self._code.root(self._file))
            is_slip = any(is_typo(self._name, own) for own in (*self._names, *top, *_BUILT_IN))
            is_standard = any(self._name in names.split() for names in STANDARD.values())
            if is_standard or not (is_slip and len(self._nodes) == 1):
                leftovers = tuple(self._code.leftover(self._file, node) for node in self._nodes)
                did = f"began to use `{self._name}` in {self._where}, where nothing defines it yet"
                yield Operation(did, "", (self._name,), leftovers, guesses=tuple(self._bindings()))

    def _gone(self) -> Operation:
        code, file, name, binders = self._code, self._file, self._name, self._old_names[self._name]
        fresh = [own for own in self._names if own not in self._old_names]
        swapped = [text_of(new) for old, new in self._changed.swaps if old in binders]
        new = next((own for own in swapped if own in fresh), "")
        is_import = around(binders[0], IMPORTS) is not None
        what = f"the import of `{name}`" if is_import else f"`{name}`"
        is_sure = (
            not new or self._difference.swapped[name, new] > 1 or self._is_same(binders[0], new)
        )
        # A new variable that nothing reads may be what the old uses are to get.
        idle = self._function.idle if self._function else []
        is_sure = is_sure and not any(own in idle and own != new for own in fresh if new)
        did = f"renamed `{name}` to `{new}`" if is_sure else f"replaced {what} with `{new}`"
        return Operation(
            f"{did} in {self._where}" if new else f"removed {what} from {self._where}",
            "still use the old name" if new else "still use it",
            (name,),
            tuple(
                code.leftover(file, node, [Edit(file, *span_of(node), new)] * bool(new), is_sure)
                for node in self._nodes
            ),
            f"Rename `{name}` to `{new}`",
            tuple(self._successors(fresh)),
        )

    def _is_same(self, old: Node, new: str) -> bool:
        """Whether the new name is bound to what the old one was."""
        was, now = old.parent or old, self._names[new][0].parent or old
        is_parameter = (
            "parameter" in was.type or "pattern" in was.type or was.type.startswith("for")
        )
        same = text_of(was).replace(self._name, new) == text_of(now)
        return is_parameter or (same and was.type != "dotted_name")

    def _successors(self, fresh: list[str]) -> Iterator[Guess]:
        code, file, name = self._code, self._file, self._name
        swapped = [new for old, new in self._difference.swapped if old == name]
        idle = self._function.idle if self._function else []
        fresh = sorted(fresh, key=lambda own: (own not in idle, -likeness(own, name)))
        texts = [own for own in swapped if code.has_name(file, own, self._nodes[0])]
        waiting = [own for own in fresh if own in idle]
        # `from os import path` may have become `import os`.
        modules = {one.bound for one in code.index.outline(file).imports if not one.name}
        texts += (f"{own}.{name}" for own in fresh if own in modules)
        text = code.index.read(file)
        texts += dict.fromkeys(
            re.findall(
                rf"\b(?:[\w.]+\._?{name})\b", self._function.text if self._function else text
            )
        )
        yield from self._hoisted()
        if len(waiting) == len(self._nodes) > 1:
            in_order = sorted(waiting, key=lambda own: self._names[own][0].start_byte)
            pairs = zip(self._nodes, in_order, strict=True)
            edits = tuple(Edit(file, *span_of(node), own) for node, own in pairs)
            yield Guess(f"Use the variables that `{name}` was split into", edits, True)
        for own in list(dict.fromkeys([*waiting, *texts, *fresh]))[:_MOST_NAMES]:
            edits = tuple(Edit(file, *span_of(node), own) for node in self._nodes)
            fitted = [edit for node in self._nodes for edit in refitted(code, file, node, own)]
            is_qualified = own.endswith(f".{name}") and own.partition(".")[0] in fresh
            is_shown = waiting == [own] or (not waiting and (own in swapped or is_qualified))
            yield Guess(
                f"Use `{own}` in place of `{name}`", (*edits, *fitted), is_shown and not fitted
            )
        if not any(self._difference.is_written(file, node) for node in self._nodes):
            uses = [Use(file, node, node.start_byte, "bare") for node in self._nodes]
            for dropped, is_dead in dropping.without_uses(code, uses):
                yield Guess(f"Remove the last uses of `{name}`", tuple(dropped), is_dead)
        was = {
            (one.module, one.name)
            for one in self._difference.old.index.outline(self._changed.old_file).imports
        }
        yield from self._importing([i for i in self._imports() if (i.module, i.name) not in was])

    def _hoisted(self) -> Iterator[Guess]:
        """An assignment that left a branch, while another branch began to need it."""
        function, file = self._function, self._file
        old = statement_of(self._old_names[self._name][0])
        is_needed = any(self._difference.is_written(file, node) for node in self._nodes)
        if not (function and function.old and is_needed and old.parent) or "\n" in text_of(old):
            return
        if text_of(old).startswith(f"{self._name} = ") and old.parent.parent != function.old.node:
            edit = self._before_uses(function, text_of(old))
            yield Guess(f"Set `{self._name}` before the branches that use it", (edit,))

    def _before_uses(self, function: Function, line: str) -> Edit:
        """Outside every loop and branch."""
        body = parts(function.definition.node.children_by_field_name("body")[0])
        starts = (n.start_byte for n in body if n.start_byte <= self._nodes[0].start_byte)
        at = max(starts, default=body[0].start_byte)
        return Edit(self._file, at, at, line + line_break(self._code.data(self._file), at))

    def _bindings(self) -> Iterator[Guess]:
        code, file, name, function = self._code, self._file, self._name, self._function
        swapped = [
            old for old, new in self._difference.swapped if new == name and old in self._names
        ]
        idle = (
            sorted(function.fallen_idle, key=lambda own: -likeness(own, name)) if function else []
        )
        for own in list(dict.fromkeys([*swapped, *idle]))[:_MOST_NAMES]:
            binders = self._names[own]
            is_free = not any(self._difference.is_written(file, n) for n in binders[:1])
            if function and is_free and not around(binders[0], IMPORTS):
                nodes = {*binders, *function.reads(own)}
                edits = tuple(Edit(file, *span_of(node), name) for node in nodes)
                yield Guess(f"Rename `{own}` to `{name}`", edits, own in swapped and own in idle)
        yield from self._importing(self._imports())
        for pair in self._difference.pairs:
            own = pair.new.name
            is_here = pair.new.file == file and not pair.new.owner and own == pair.old.name
            if is_here and own not in swapped and self._lost_its_uses(own):
                edit = Edit(file, *span_of(pair.new.name_node), name)
                yield Guess(f"Rename `{own}` to `{name}`", (edit,))
        if function and not any(field_of(node) == "function" for node in self._nodes):
            yield from with_parameter(code, function, name)
        if function and (value := first_value(name, function.text)):
            line = f"{name} = {value}"
            yield Guess(f"Start with `{line}`", (self._before_uses(function, line),))

    def _lost_its_uses(self, name: str) -> bool:
        was = self._difference.old.mentions(self._changed.old_file, name)
        return len(self._code.mentions(self._file, name)) == 1 < len(was)

    def _imports(self) -> list[Import]:
        """From where the project defines it, then as other files do, then from a library."""
        code, file, name = self._code, self._file, self._name
        homes = [d.file for d in code.named(name) if not d.owner and code.index.is_source(d.file)]
        found = [Import(imports.name_from(code, file, home), name, "", 0) for home in homes]
        for other in filter(code.index.is_source, code.files_with(name)) if not homes else ():
            if one := imports.as_in(code, file, name, other):
                found.append(replace(one, line=0))
        found += (Import(m, name, "", 0) for m, names in STANDARD.items() if name in names.split())
        is_dotted = all(map(_is_holder, self._nodes))
        for other in (
            filter(code.index.is_source, code.index.files) if is_dotted and not found else ()
        ):
            if imports.module_path(other).name == name:
                package, dot, _ = imports.name_from(code, file, other).rpartition(".")
                package = package if package.strip(".") else package + dot
                found.append(Import(package or name, name * bool(package), "", 0))
        if name in sys.stdlib_module_names and is_dotted:
            found.insert(0, Import(name, "", "", 0))
        if found:
            return list(dict.fromkeys(found))[:3]
        # Only running the import shows which of the libraries in use has the name.
        taken = (one for one in code.index.outline(file).imports if one.name)
        libraries = (one.module for one in taken if not code.module_files(file, one))
        return [
            Import(own, name, "", 0) for own in dict.fromkeys(libraries) if own != "__future__"
        ][-3:]

    def _importing(self, found: list[Import]) -> Iterator[Guess]:
        """At the top, or else in the function, as two modules may import each other."""
        code, file = self._code, self._file
        for one in found:
            edit = imports.importing(code, file, one)
            yield Guess(f"Add `{import_statement(one)}`", (edit,), len(found) == 1)
        for one in (
            found[:1] if self._function and found and code.module_files(file, found[0]) else ()
        ):
            first = statement_of(self._nodes[0])
            while (
                first.parent
                and first.parent.parent
                and first.parent.parent.type != "function_definition"
            ):
                first = first.parent
            at = first.start_byte
            edit = Edit(file, at, at, import_statement(one) + line_break(code.data(file), at))
            yield Guess(f"Add `{import_statement(one)}` to {self._where}", (edit,), len(found) == 1)
