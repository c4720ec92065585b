"""One source file as a store of ingredients."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import pairwise
from operator import attrgetter
from typing import cast

from regreen_experts.core.patch import Edit
from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.syntax import IMPORTS
from regreen_experts.languages.shared.edits import NOTHING, Code
from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.languages.shared.mutation import T
from regreen_experts.languages.shared.words import words
from regreen_experts.symbols import SymbolIndex, is_test_code

TOKEN = re.compile(rb"\w+|[-+*/<>=!]+|\S")
_MOST_NEIGHBOURS = 40
_TESTS = ("comparison_operator", "call", "attribute")
_STANDARD_HOMES = {
    name: module
    for module, names in {
        "datetime": "date datetime time timedelta",
        "decimal": "Decimal InvalidOperation",
        "io": "BytesIO StringIO UnsupportedOperation",
        "json": "JSONDecodeError",
        "re": "Pattern",
    }.items()
    for name in names.split()
}


class PythonModule(ParsedModule):
    def __init__(self, project: "PythonProject", file: str) -> None:
        super().__init__(project.index, file)
        self.project = project
        self.root = grammar.parsed(self.text)
        doubles = self.text.count('"') - 3 * self.text.count('"""')
        self.quote = "'" if self.text.count("'") > doubles else '"'
        self._shared: dict[object, object] = {}
        self.free_names = cache(_free_names)

    @cached_property
    def imported(self) -> dict[str, str]:
        """The dotted name that each name imported at the top level stands for."""
        found = {}
        for entry in self.outline.imports:
            around = self.outline.at(entry.line)
            if entry.name != "*" and not (around and around.kind == "function"):
                top = entry.module if entry.alias else entry.module.partition(".")[0]
                meaning = f"{entry.module}.{entry.name}" if entry.name else top
                found[entry.bound] = meaning
        return found

    @cached_property
    def globals(self) -> dict[str, str]:
        """The kind of each top-level name: `function`, `class`, `constant` or `import`."""
        defined = {s.name: str(s.kind) for s in self.outline.symbols if "." not in s.name}
        return dict.fromkeys(self.imported, "import") | defined

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The attributes that the file uses on each receiver."""
        found = defaultdict(list)
        for receiver, name in dict.fromkeys(re.findall(r"\b(\w+)\.(?=([^\W\d]\w*))", self.text)):
            found[receiver].append(name)
        return found

    @cached_property
    def nodes(self) -> list[Code]:
        return list(self.root.walk())

    @cached_property
    def token_pairs(self) -> frozenset[tuple[bytes, bytes]]:
        return frozenset(pairwise(TOKEN.findall(self.data)))

    @cached_property
    def bare_lines(self) -> frozenset[bytes]:
        return frozenset(line.strip() for line in self.data.splitlines())

    @cached_property
    def conditions(self) -> list[Code]:
        """The simple tests that the file makes."""
        tested = (c for c in self.nodes if c.type in _TESTS and c.line == c.end_line)
        return [code for code in tested if grammar.is_tested(code) and ":=" not in code.text]

    @cached_property
    def calls(self) -> dict[str, list[Code]]:
        found = defaultdict(list)
        for code in self.nodes:
            if code.type == "call":
                found[grammar.callee(code)].append(code)
        return found

    @cached_property
    def tested_types(self) -> list[Code]:
        """The types that the file names in `isinstance`."""
        named = (call["arguments"].last for call in self.calls.get("isinstance", ()))
        parts = (p for code in named for p in (code.parts if code.type == "tuple" else [code]))
        return list({part.text: part for part in parts}.values())

    def spelling(self, name: str) -> str:
        """How the file can name a class; empty if it can't."""
        if name in kinds.BUILTINS or name in self.globals:
            return name
        if name.endswith("Path") and ("Posix" in name or "Windows" in name):
            return "os.PathLike"
        homes = {_STANDARD_HOMES.get(name), *map(_module_name, self.project.definers.get(name, ()))}
        holders = (
            bound
            for bound, meaning in self.imported.items()
            if name in self.members.get(bound, ())
            or (bound in self.members and meaning.rpartition(".")[2] in homes)
        )
        return next((f"{holder}.{name}" for holder in holders), "")

    def definition(self, line: int) -> Code:
        """The function, class or statement that starts on a line."""
        code = self.root
        while (at := bisect_left(code.parts, line, key=attrgetter("end_line"))) < len(code.parts):
            if (code := code.parts[at]).line > line:
                break
            if grammar.is_statement(code) and code.line == line:
                return code
        return NOTHING

    def importing(self, statement: str) -> Edit:
        """Adds an import beside those of its kind, or else under the docstring."""
        top = [code for code in self.root.parts if code.type in IMPORTS]
        alike = [c for c in top if c.text[:4] == statement[:4] and "__future__" not in c.text]
        later = next((code for code in alike if code.text > statement), NOTHING)
        if later and statement.startswith("import"):
            return Edit(self.file, later.start, later.start, statement + self.line_end)
        first = self.root.first
        if above := (alike or top or [first if grammar.is_docstring(first) else NOTHING])[-1]:
            gap = "" if top else self.line_end
            at = self.line_span(above)[1]
            return Edit(self.file, at, at, gap + statement + self.line_end)
        gap = self.line_end * (2 if first.type in grammar.DEFINITIONS else 1)
        return Edit(self.file, first.start, first.start, statement + self.line_end + gap)

    @cached_property
    def neighbourhood(self) -> str:
        """Its text and that of the source files nearest to it."""
        folder = self.file.rpartition("/")[0]
        files = sorted(self.project.files, key=lambda file: not file.startswith(folder))
        near = dict.fromkeys([self.file, *files[:_MOST_NEIGHBOURS]])
        return "\n".join(map(self.index.read, near))

    @cached_property
    def nearby_members(self) -> dict[str, list[str]]:
        """The attributes and methods that those files name, by each of their words and by ""."""
        found = defaultdict(list)
        used = re.findall(r"(?:\.|def )([^\W\d]\w*)", self.neighbourhood)
        for name in sorted(kinds.METHODS.union(used)):
            for word in ("", *words(name)):
                found[word].append(name)
        return found

    def shared(self, work: Callable[["PythonModule"], T]) -> T:
        """What a function finds in the file, worked out once for all the suspects in it."""
        if work not in self._shared:
            self._shared[work] = work(self)
        return cast(T, self._shared[work])


class PythonProject:
    def __init__(self, index: SymbolIndex) -> None:
        self.index = index
        self.module: Callable[[str], PythonModule] = cache(partial(PythonModule, self))
        self.definitions = cache(self._definitions)

    @cached_property
    def files(self) -> list[str]:
        return [file for file in self.index.files if not is_test_code(file)]

    @cached_property
    def definers(self) -> dict[str, list[str]]:
        """The files that seem to define each name, found without parsing any."""
        found = defaultdict(list)
        for file in self.files:
            for name in set(re.findall(r"(?:def|class) (\w+)", self.index.read(file))):
                found[name].append(file)
        return found

    def _definitions(self, name: str) -> list[Code]:
        """The first few functions and classes with this name."""
        found = [
            self.module(file).definition(symbol.line)
            for file in self.definers.get(name, [])[:4]
            for symbol in self.index.outline(file).by_short_name.get(name, ())
            if symbol.kind != "constant"
        ]
        return [code["definition"] or code for code in found if code][:6]

    def lineage(self, definition: Code) -> list[Code]:
        """A class and those of its bases that the project defines."""
        classes = [definition] if definition.type == "class_definition" else []
        for known in classes:
            for base in known["superclasses"].parts:
                name = base.text.partition("[")[0].rpartition(".")[2]
                classes += [c for c in self.definitions(name)[:1] if c not in classes]
        return classes


def _module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def _free_names(code: Code) -> set[str]:
    """The names that a piece of code reads and does not set itself."""
    targets = filter(grammar.is_target, code.find("identifier"))
    own = {n.text for n in targets if n.role != "name" and "assignment" not in n.parent.type}
    return grammar.names_in(code) - own
