"""Which definitions a name means, by imports, declared types and its language's `NameRules`."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache

from regreen_experts.symbols.imports import Import
from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import family_of
from regreen_experts.symbols.name_rules import files_of, name_rules, neighbours
from regreen_experts.symbols.outline import Reference, Symbol
from regreen_experts.symbols.variables import Variable, Variables, variables_of

_DEEPEST = 5
"""Modules can export each other, and classes extend each other, in a circle."""
_MOST_SEARCHED, _MOST_GUESSES = 600, 5
_TYPE = re.compile(r"(?:[&*\s]|'\w+|mut |dyn |impl |(?:Box|Rc|Arc)<)*((?:\w+(?:\.|::))*\w+)")
_MADE = re.compile(
    r"[&(]*(?:new\s+([\w.]+)|([\w.:]*[A-Z]\w*)(?:\s*\{|::(?:new|default|from|with)\w*\()"
    r"|((?:\w+\.)?)New(\w+)\()"
)
_BASE = re.compile(r"\bextends\s+([\w.]+)")


def type_named(variable: Variable) -> str:
    """`Cart` or `shop.Cart`, if a declaration or a constructor tells."""
    return type_in(variable.type) or _made_by(variable.value)


def type_in(declared: str) -> str:
    """`Cart` for `&mut Cart` or `Box<Cart>`."""
    found = _TYPE.match(declared)
    return found[1] if found else ""


def _made_by(code: str) -> str:
    found = _MADE.match(code)
    return "".join(filter(None, found.groups())) if found else ""


class Links:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._files_of = cache(lambda file, module: files_of(index.sources, file, module))
        self.visible = cache(self._visible)
        self._anywhere = cache(self._search)
        self._near = cache(self._nearest)

    def sure(self, file: str, use: Reference) -> list[Symbol]:
        """What the code says that the name means. Overloads make it several."""
        if not family_of(file):
            return []
        outline, variables = self._index.outline(file), variables_of(file, self._index.read(file))
        here = outline.at(use.line)
        if own := [s for s in outline.symbols if (s.name_line, s.name_column) == use.place]:
            return [symbol for symbol in own if not symbol.titles]
        owner = (here.short_name if here.kind == "class" else here.owner) if here else ""
        if use.receiver:
            holder = self.holder(file, variables, use, owner)
            return self.members(file, holder, use.name) if holder else []
        in_class = name_rules(file).has_class_modules
        variable = None if in_class and use.is_call else variables.at(use.name, use.byte)
        if variable and not variable.is_global and variable.kind != "field":
            return []
        for name in reversed(here.path if here and in_class else ()):
            if found := self.members(file, name, use.name):
                return found
        found = self.visible(file, use.name)
        # Two modules of one file may both have it.
        return [symbol for symbol in found if symbol.owner == owner] or found

    def likely(self, file: str, use: Reference) -> list[Symbol]:
        """What it may mean: for a call that can't be followed, the functions of that name."""
        found = self.sure(file, use)
        is_abstract = any(self._index.text(s).rstrip().endswith(");") and s.owner for s in found)
        if not use.is_call or (found and not is_abstract):
            return found
        guesses = self._anywhere(posixpath.dirname(file), family_of(file), use.name)
        if not use.receiver and not found:
            guesses = [s for s in guesses if not s.owner or name_rules(file).has_class_modules]
        if len(guesses) > 1 and not found:
            text = self._index.sources.read(file)
            guesses = [s for s in guesses if s.owner and s.owner in text] or guesses
        return [*found, *guesses[:_MOST_GUESSES]]

    def members(self, file: str, holder: str, name: str, depth: int = 0) -> list[Symbol]:
        """What `holder.name` is, where the holder names a type or a module in this file."""
        *outer, last = re.split(r"\.|::", holder)
        if depth > _DEEPEST:
            return []
        owners = self.members(file, "::".join(outer), last, depth + 1) if outer else []
        owners = owners or ([] if outer else self.visible(file, last))
        for owner in owners:
            homes = [owner.file, *neighbours(self._index.sources, owner.file, owner.short_name)]
            symbols = self._named([*homes, file], name)
            if found := [symbol for symbol in symbols if symbol.owner == owner.short_name]:
                return found
            if base := _BASE.search(self._index.text(owner).partition("{")[0]):
                return self.members(owner.file, base[1], name, depth + 1)
        if owners:
            return []
        if found := [symbol for symbol in self._named([file], name) if symbol.owner == holder]:
            return found
        modules = [holder] if name_rules(file).has_module_paths else []
        for one in self._index.outline(file).imports:
            if one.bound == holder:
                modules += [_whole(file, one)]
        files = [home for module in modules for home in self._files_of(file, module)]
        return self._exported(files, name, depth + 1)

    def holder(self, file: str, variables: Variables, use: Reference, owner: str) -> str:
        """The type or module before the dot."""
        receiver = use.receiver.rstrip("!?")
        if receiver in ("this", "self", "Self"):
            return owner
        first, dot, field = receiver.partition(".")
        variable = variables.at(first, use.byte)
        if dot and field.isidentifier() and (variable or first in ("this", "self")):
            variable = variables.field(field, type_named(variable) if variable else owner)
            return type_named(variable) if variable else ""
        if not re.fullmatch(r"[\w$.:]+", receiver):
            return _made_by(receiver) if receiver.count("(") <= 1 else ""
        if variable and not dot:
            return type_named(variable) or (receiver if variable.is_global else "")
        return receiver

    def _visible(self, file: str, name: str, depth: int = 0) -> list[Symbol]:
        """What a bare name means at the top of a file."""
        outline = self._index.outline(file)
        imports = outline.imports if depth <= _DEEPEST else ()
        named = [one for one in imports if one.bound == name]
        if not named and (own := self._at_top([file], name)):
            return own
        for one in named:
            files = self._files_of(file, one.module) + self._files_of(file, _whole(file, one))
            if one.name and one.name != "default":
                return self._exported(files, one.name, depth + 1)
            return [symbol for home in files for symbol in self._default(home)]
        if found := self._at_top(neighbours(self._index.sources, file, name), name):
            return found
        starred = [one.module for one in imports if one.name == "*"]
        if name_rules(file).has_class_modules:
            starred += [f"{module}.{name}" for module in starred]
        files = [home for module in starred for home in self._files_of(file, module)]
        return self._exported([home for home in files if home != file], name, depth + 1)

    def _exported(self, files: list[str], name: str, depth: int) -> list[Symbol]:
        for file in dict.fromkeys(files):
            is_class = name_rules(file).has_class_modules
            found = self._named([file], name) if is_class else self.visible(file, name, depth)
            if found:
                return found
        return []

    def _default(self, file: str) -> list[Symbol]:
        names = name_rules(file).default_names(self._index.read(file))
        return next(filter(None, (self._at_top([file], name) for name in names)), [])

    def _at_top(self, files: Iterable[str], name: str) -> list[Symbol]:
        """Not the members of types, but those of inline modules, and nested classes."""
        return [
            symbol
            for symbol in self._named(files, name)
            if not symbol.owner
            or symbol.kind == "class"
            or " > " in symbol.name
            or re.search(rf"\bmod {re.escape(symbol.owner)}\b", self._index.read(symbol.file))
        ]

    def _named(self, files: Iterable[str], name: str) -> list[Symbol]:
        return [
            symbol
            for file in dict.fromkeys(files)
            if name in self._index.read(file)
            for symbol in self._index.outline(file).symbols
            if symbol.short_name == name and not symbol.titles
        ]

    def _search(self, folder: str, family: str | None, name: str) -> list[Symbol]:
        found = self._named(self._near(folder, family), name)
        return [s for s in found if s.kind == "function" and self._index.is_source(s.file, s.line)]

    def _nearest(self, folder: str, family: str | None) -> list[str]:
        def distance(file: str) -> int:
            return -len(posixpath.commonprefix([file, folder.replace("src/test", "src/main")]))

        files = (file for file in self._index.files if family_of(file) == family)
        return sorted(files, key=distance)[:_MOST_SEARCHED]


def _whole(file: str, one: Import) -> str:
    """The path of what is imported, taking it for a module."""
    separator = name_rules(file).separator
    return separator.join(filter(None, (one.module, one.name))) if separator else one.module
