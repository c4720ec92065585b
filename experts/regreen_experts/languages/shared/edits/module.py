"""One file as the families see it, and the edits that they make in it."""

import re
from collections.abc import Iterator
from functools import cached_property

from regreen_experts.core.patch import Edit, apply_edits
from regreen_experts.core.sources import line_end
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.dialects import DIALECTS
from regreen_experts.languages.shared.edits.habits import Habits
from regreen_experts.languages.shared.mutation import smallest_edit
from regreen_experts.symbols import Reference, Symbol, SymbolIndex, parse
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.links import Links
from regreen_experts.symbols.variables import FUNCTIONS, variables_of


class Project:
    def __init__(self, index: SymbolIndex) -> None:
        self.index = index
        self.links = Links(index)
        self._modules: dict[str, Module] = {}

    def module(self, file: str) -> "Module":
        if file not in self._modules:
            self._modules[file] = Module(self, file)
        return self._modules[file]


class Module:
    def __init__(self, project: Project, file: str) -> None:
        language = language_for(file)
        self.project, self.file, self.language = project, file, language
        self.family, self.dialect = language.family, DIALECTS[language.family]
        self.text = project.index.sources.read(file)
        self.data = self.text.encode()
        self.outline = project.index.outline(file)
        self.variables = variables_of(file, self.text)
        self.root = Code(self.variables.root, NOTHING)
        self.line_end = line_end(self.text)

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
        """The node of one of this file's functions."""
        own = (code for code in self.on_line(symbol.name_line) if code.text == symbol.short_name)
        definition = next(own, NOTHING).parent
        return next((code for code in definition.walk() if code.type in FUNCTIONS), NOTHING)

    @cached_property
    def _uses(self) -> dict[int, Reference]:
        return {use.byte: use for use in self.project.index.references(self.file)}

    @cached_property
    def habits(self) -> Habits:
        return Habits(self.project.index, self.file)

    @cached_property
    def members(self) -> list[Code]:
        """Every use of something after a dot: a call as a whole, else the member."""
        found = self.root.find(*grammar.MEMBERS, *grammar.CALLS)
        return [c for c in found if grammar.receiver(c) and c.role != "function"]

    @cached_property
    def semicolon(self) -> str:
        """What ends a statement here."""
        if self.family == "javascript":
            return ";" * bool(re.search(r"(?m);\s*$", self.text))
        return ";" * (self.family != "go")

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        found = re.search(r"(?m)^([ \t]*)\S.*\{\r?\n\1([ \t]+)\S", self.text)
        return found[2] if found else "\t" if self.family == "go" else "    "

    def quoted(self, template: str) -> str:
        """With the quotes that the file prefers."""
        is_single = self.family == "javascript" and self.text.count("'") > self.text.count('"')
        return template.replace('"', "'") if is_single and "'" not in template else template

    def line_span(self, code: Code) -> tuple[int, int]:
        """The whole lines that a node stands on."""
        end = self.data.find(b"\n", code.end - 1)
        return self.data.rfind(b"\n", 0, code.start) + 1, end + 1 or len(self.data)

    def indent(self, code: Code) -> str:
        head = self.data[self.line_span(code)[0] : code.start].decode()
        return head[: len(head) - len(head.lstrip())]

    def stands_alone(self, code: Code) -> bool:
        start, end = self.line_span(code)
        rest = self.data[code.end : end].strip()
        is_last = not rest or rest.startswith(b"//")
        return not self.data[start : code.start].strip() and is_last and self.data[end - 1] == 10

    def edit(self, start: int, end: int, text: str) -> Edit:
        return smallest_edit(self.file, self.data, start, end, text)

    def inserted(self, at: int, indent: str, lines: str) -> Edit:
        """Whole lines, given with LF and with tabs for their own indentation."""
        rows = (re.sub(r"^\t+", lambda m: self.step * len(m[0]), row) for row in lines.split("\n"))
        return Edit(self.file, at, at, "".join(indent + row + self.line_end for row in rows))

    def parses_with(self, edits: list[Edit]) -> bool:
        return not parse(self.language, apply_edits(self.data, edits).decode()).root_node.has_error
