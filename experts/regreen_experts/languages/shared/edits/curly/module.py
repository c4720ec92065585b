"""One file with its variables, and the definitions that its names mean."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial

from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.languages.shared.edits import NOTHING, Code, Mutation
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.habits import Habits
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.languages.shared.import_placement import import_edit
from regreen_experts.symbols import Reference, Symbol, SymbolIndex, parse
from regreen_experts.symbols.links import Links
from regreen_experts.symbols.variables import FUNCTIONS, variables_of


class CurlyProject:
    def __init__(self, index: SymbolIndex, dialect: Dialect) -> None:
        self.index, self.dialect, self.links = index, dialect, Links(index)
        self.module: Callable[[str], CurlyModule] = cache(partial(CurlyModule, self))


class CurlyModule(ParsedModule):
    def __init__(self, project: CurlyProject, file: str) -> None:
        super().__init__(project.index, file)
        self.project, self.dialect = project, project.dialect
        self.variables = variables_of(file, self.text)
        names = {own: name for name, row in self.dialect.node_types.items() for own in row.split()}
        self.root = Code(self.variables.root, names, NOTHING)
        self.quote = self.dialect.quote(self.text)
        self.semicolon = self.dialect.semicolon(self.text)

    def code_at(self, byte: int) -> Code:
        """The smallest node around a byte."""
        code = self.root
        while inner := next((c for c in code.parts if c.start <= byte < c.end), NOTHING):
            code = inner
        return code

    def on_line(self, line: int) -> Iterator[Code]:
        stack = [self.root]
        while stack:
            code = stack.pop()
            if code.line == line:
                yield code
            stack += (part for part in reversed(code.parts) if part.line <= line <= part.end_line)

    def meant(self, name: Code) -> list[Symbol]:
        """The project's definitions that a name means."""
        use = self._uses.get(name.start)
        return self.project.links.sure(self.file, use) if use else []

    def function(self, symbol: Symbol) -> Code:
        """The node of a function, in this file or another."""
        line = self.project.module(symbol.file).on_line(symbol.name_line)
        own = (code for code in line if code.text == symbol.short_name)
        definition = next(own, NOTHING).parent
        return next((code for code in definition.walk() if code.type in FUNCTIONS), NOTHING)

    @cached_property
    def _uses(self) -> dict[int, Reference]:
        return {use.byte: use for use in self.index.references(self.file)}

    @cached_property
    def habits(self) -> Habits:
        return Habits(self.index, self.file)

    @cached_property
    def members(self) -> list[Code]:
        """Every use of something after a dot: a call as a whole, else the member."""
        found = self.root.find("member", *grammar.CALLS)
        return [c for c in found if grammar.receiver(c) and c.role != "function"]

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        found = re.search(r"(?m)^([ \t]*)\S.*\{\r?\n\1([ \t]+)\S", self.text)
        return found[2] if found else self.dialect.indent

    def indent(self, code: Code) -> str:
        head = self.before(code)
        return head[: len(head) - len(head.lstrip())]

    def stands_alone(self, code: Code) -> bool:
        return super().stands_alone(code) and self.data[self.line_span(code)[1] - 1] == ord("\n")

    def change(self, rule: str, code: Code, text: str, fit: float = 1) -> Mutation:
        """An answer to an error, which needs no suspect."""
        edit = self.edit(code.start, code.end, text)
        return Mutation((edit,), f"Change `{code.text}` to `{text}`", factor(rule) * fit, rule)

    def library_import(self, name: str) -> list[Edit]:
        """Nothing if it is there already, or is no well-known name."""
        is_missing = all(one.bound != name for one in self.outline.imports)
        for path, names in self.dialect.libraries.items():
            if is_missing and name in names.split():
                statement = self.dialect.library_import.format(path=path, name=name)
                return [import_edit(self.file, self.text, statement)]
        return []

    def inserted(self, at: int, indent: str, lines: str) -> Edit:
        """Whole lines, given with LF and with tabs for their own indentation."""
        rows = (re.sub(r"^\t+", lambda m: self.step * len(m[0]), row) for row in lines.split("\n"))
        return Edit(self.file, at, at, "".join(indent + row + self.line_end for row in rows))

    def parses_with(self, edits: Iterable[Edit]) -> bool:
        return not parse(self.language, apply_edits(self.data, edits).decode()).root_node.has_error
