"""Finds the places that mean a definition, by its name of today or by the one that it had."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.common_names import is_common
from regreen_experts.languages.shared.operations.records import Definition, Holder, Use
from regreen_experts.languages.shared.words import words
from regreen_experts.symbols import Import, text_of


def uses_of(code: Codebase, target: Definition, name: str = "") -> list[Use]:
    """The uses that are spelled `name`. For the target's own name, calls of its aliases too."""
    name = name or target.name
    finder = _Members(code, target, name) if target.owner else _Globals(code, target, name)
    return [use for file in code.files_with(name) for use in finder.uses(file)]


def imports_in(code: Codebase, file: str, statement: Node) -> list[Import]:
    lines = range(statement.start_point[0] + 1, statement.end_point[0] + 2)
    return [one for one in code.index.outline(file).imports if one.line in lines]


class _Globals:
    """For what is defined at the top of a file."""

    def __init__(self, code: Codebase, target: Definition, name: str) -> None:
        self._code, self._target, self._name = code, target, name
        self._seen: dict[str, bool] = {}

    def uses(self, file: str) -> Iterator[Use]:
        code, name = self._code, self._name
        defining = {each.name_node: each for each in code.definitions(file)}
        for node in code.mentions(file, name):
            if statement := code.import_around(node):
                taken = (one for one in imports_in(code, file, statement) if one.name == name)
                if any(self._leads_here(file, one) for one in taken):
                    yield Use(file, node, node.start_byte, "import")
            elif self._is_own(defining.get(node)) and self._is_bare_use(file, node):
                yield Use(file, node, node.start_byte, "bare")
            elif (receiver := code.receiver(node)) and self._holds(code.holder(file, receiver)):
                yield Use(file, node, node.start_byte, "member")
        for use, holder in code.in_strings(file, name):
            is_own = holder is not None and holder.files == (file,)
            if self._sees(file) if is_own else self._holds(holder):
                yield use
        for one in code.index.outline(file).imports if name == self._target.name else ():
            if one.name == name != one.bound and self._leads_here(file, one):
                for node in code.mentions(file, one.bound):
                    if code.is_bare(node) and not code.is_local(file, one.bound, node):
                        yield Use(file, node, node.start_byte, "bare")

    def _is_own(self, defined: Definition | None) -> bool:
        """False for the name of another definition, unless that is the target's constructor."""
        if defined is None or defined.name_node.type.startswith("shorthand"):
            return True
        return defined.owner == self._target.name != self._name

    def _is_bare_use(self, file: str, node: Node) -> bool:
        code = self._code
        if not code.is_bare(node) or code.is_local(file, self._name, node):
            return False
        return self._sees(file)

    def _holds(self, holder: Holder | None) -> bool:
        return holder is not None and any(map(self._offers, holder.files))

    def _leads_here(self, file: str, one: Import) -> bool:
        return any(self._offers(own) for own in self._code.module_files(file, one) if own != file)

    def _offers(self, file: str) -> bool:
        is_renamed = self._name != self._target.name
        if is_renamed and self._code.keeps_name(file, self._name, self._target.name):
            return False
        return self._sees(file)

    def _sees(self, file: str) -> bool:
        """Whether the name means the target at the top of a file."""
        if file not in self._seen:
            # Modules can import each other in a circle.
            self._seen[file] = False
            self._seen[file] = self._look(file)
        return self._seen[file]

    def _look(self, file: str) -> bool:
        code, target, name = self._code, self._target, self._name
        if file == target.file:
            return True
        if code.at_top(file, name):
            return False
        imports = code.index.outline(file).imports
        if named := [one for one in imports if one.bound == name]:
            return any(one.name == name and self._leads_here(file, one) for one in named)
        if code.shares_names(file, target.file):
            return True
        # The user may have converted the import, and not what follows it.
        wide = (one for one in imports if one.name == "*" or one.bound == one.name == target.name)
        return any(self._leads_here(file, one) for one in wide)


class _Members:
    def __init__(self, code: Codebase, target: Definition, name: str) -> None:
        self._code, self._target, self._name = code, target, name
        self._owner = code.owner_of(target)

    def uses(self, file: str) -> Iterator[Use]:
        code, name = self._code, self._name
        defined = {d.name_node: d for d in code.definitions(file) if d.name == name}
        for node in (own for own in code.mentions(file, name) if code.fits(own, self._target)):
            use = Use(file, node, node.start_byte, "member")
            if (own := defined.get(node)) and not own.is_weak:
                owner = code.owner_of(own)
                if own != self._target and owner and self._owner in code.lineage(owner):
                    yield replace(use, role="override")
            elif receiver := code.receiver(node):
                yield from self._judged(use, code.holder(file, receiver), text_of(receiver))
            elif code.is_bare(node) and (holder := code.implicit_holder(file, node)):
                yield from self._judged(replace(use, role="bare"), holder, "")
        for use, holder in code.in_strings(file, name):
            yield from self._judged(use, holder, "")

    def _judged(self, use: Use, holder: Holder | None, receiver: str) -> Iterator[Use]:
        if holder and self._owner:
            if self._owner in holder.classes:
                yield use
            elif self._mixes_in(holder):
                yield replace(use, is_sure=False)
            return
        if holder and (holder.files or holder.classes):
            return
        said = words(receiver.rpartition(".")[2])
        is_ours = bool(said) and said <= words(self._target.owner)
        is_theirs = bool(said) and any(said <= words(each) for each in self._namesakes)
        if is_ours or not is_theirs:
            is_alone = not self._namesakes and not is_common(self._name)
            yield replace(use, is_sure=is_alone or (is_ours and not is_theirs))

    def _mixes_in(self, holder: Holder) -> bool:
        """A base class or mixin may use what only the classes that derive from it have."""
        code = self._code
        if not (self._owner and holder.classes and holder.classes[0] in code.lineage(self._owner)):
            return False
        return not any(code.members(each, self._name) for each in holder.classes)

    @cached_property
    def _namesakes(self) -> list[str]:
        """The other classes that have a member of this name."""
        code = self._code
        members = ((d, code.owner_of(d)) for d in code.named(self._name) if d.owner)
        return [
            each.owner
            for each, owner in members
            if (self._owner not in code.lineage(owner) if owner else each != self._target)
        ]
