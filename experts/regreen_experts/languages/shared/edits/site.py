"""One suspect, with all that a family needs to make edits there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from regreen_experts.core.patch import Edit
from regreen_experts.core.words import first_line
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.edits import grammar, importing
from regreen_experts.languages.shared.edits.clues import Clues
from regreen_experts.languages.shared.edits.kinds import Types
from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.languages.shared.mutation import Mutation
from regreen_experts.symbols.variables import Variable

_LEFT_ALONE = re.compile(
    r"type_(annotation|arguments|parameters|alias.*)|.*_type|decorator|modifiers|attribute_item"
    r"|(import|use)_.*|jsx_closing_element|ERROR|macro_definition|throw_statement"
)
_ASIDES = re.compile(
    r"(console|log|logger|LOG(GER)?|System\.(out|err))\.|debug\w*[(!]|(e?print(ln)?|panic|assert\w*)!"
)
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


class Site:
    """A family gives each edit the chance that it is the fix if the fault is on its line."""

    def __init__(self, module: Module, suspect: Suspect, clues: Clues) -> None:
        self.module, self.suspect, self.clues = module, suspect, clues
        self.dialect, self.types = module.dialect, Types(module)
        symbol = suspect.symbol
        self._lines = range(symbol.line, symbol.end_line + 1)
        scores = {entry.line: max(entry.score, 0.05) for entry in suspect.lines}
        if clues.fails_to_build:
            scores = dict.fromkeys(self._lines, 0.3) | scores
        scores = {n: own * (1 + clues.raised_at(module.file, n)) for n, own in scores.items()}
        # A long function is likelier to be at fault than its score says, so not the plain sum.
        whole: float = sum(scores.values()) ** 0.75
        scores.setdefault(symbol.name_line, 0.3)
        self._chances = {line: suspect.score * score / whole for line, score in scores.items()}
        self.best_chance = max(self._chances.values())

    def chance(self, code: Code) -> float:
        """Coverage may name only the first line of a long statement."""
        own = self._chances.get(code.line)
        return own or self._chances.get(grammar.statement_of(code).line, 0.0)

    def raised(self, code: Code) -> bool:
        return self.clues.raised_at(self.module.file, code.line)

    @cached_property
    def _nodes(self) -> dict[str, list[Code]]:
        found = defaultdict(list)
        stack, first, last = [self.module.root], self._lines[0], self._lines[-1]
        while stack:
            code = stack.pop()
            is_aside = code.type in (*grammar.CALLS, "macro_invocation") and _ASIDES.match(
                code.text
            )
            if not (is_aside or _LEFT_ALONE.fullmatch(code.type)):
                stack += (c for c in reversed(code.parts) if c.line <= last and c.end_line >= first)
                if code.line in self._lines and self.chance(code):
                    found[code.type].append(code)
        return found

    def nodes(self, *types: str) -> Iterator[Code]:
        """The nodes of these types that a failing test ran."""
        return (code for kind in types for code in self._nodes.get(kind, ()))

    @cached_property
    def values(self) -> list[Code]:
        """The expressions that are read, other than the names of modules and types."""
        return [
            code
            for code in self.nodes(*grammar.VALUES)
            if grammar.is_value(code)
            and (
                code.type != "identifier"
                or grammar.receiver(code.parent) is not code
                or self.variable(code)
            )
        ]

    @cached_property
    def statements(self) -> list[Code]:
        """Those that ran, and have their lines to themselves."""
        found = (code for own in self._nodes.values() for code in own)
        return [
            code
            for code in found
            if code.parent.type in grammar.BLOCKS
            and code in grammar.statements(code.parent)
            and self.module.stands_alone(code)
            and grammar.function_of(code)
        ]

    def variable(self, name: Code) -> Variable | None:
        return self.module.variables.at(name.text, name.start)

    def visible(self, code: Code) -> list[Variable]:
        """The variables that a bare name can mean there."""
        variables, is_java = self.module.variables, self.module.family == "java"
        found = (variables.at(name, code.start) for name in variables.named if name != "_")
        return [v for v in found if v and v.start != code.start and (is_java or v.kind != "field")]

    def reads(self, variable: Variable) -> int:
        return self._reads[variable]

    @cached_property
    def _reads(self) -> Counter[Variable | None]:
        uses = (
            use
            for use in self.module.project.index.references(self.module.file)
            if not use.receiver and use.line in self._lines
        )
        found = ((use, self.module.variables.at(use.name, use.byte)) for use in uses)
        return Counter(
            variable
            for use, variable in found
            if variable
            and variable.start != use.byte
            and not grammar.is_target(self.module.code_at(use.byte))
        )

    def replace(self, code: Code, text: str, weight: float) -> Mutation:
        """Replace an expression or a token."""
        if code.named and code.parent.type != "token_tree":
            text = grammar.tight(text, grammar.needed_level(code))
        if text[:1] in "+-" and self.module.data[code.start - 1 : code.start] == text[:1].encode():
            text = f"({text})"
        shown = code
        while shown.parent.line == shown.parent.end_line and (
            len(shown.parent.text) <= 40 or not shown.named
        ):
            shown = shown.parent
        old, new = (short(own) for own in (shown.text, shown.with_part(code, text)))
        edits = [self.module.edit(code.start, code.end, text)]
        summary = f"Change `{old}` to `{new}`"
        weight *= self.spares(code, text)
        return self.mutation(code, edits, summary, weight and weight * self._usual(code, text))

    def _usual(self, code: Code, text: str) -> float:
        data, (start, end) = self.module.data, self.module.line_span(code)
        new = data[start : code.start] + text.encode() + data[code.end : end]
        return self.module.habits.favour(data[start:end].decode(), new.decode())

    def spares(self, code: Code, text: str) -> float:
        """A discount if the text in its place leaves a variable unused, which Go won't compile."""
        kept = set(_NAME.findall(text))
        lost = Counter(c.text for c in code.find("identifier") if grammar.is_value(c))
        for name in lost.keys() - kept:
            variable = self.module.variables.at(name, code.start)
            is_go = self.module.family == "go"
            if variable is None:
                if is_go and self.module.text.count(f"{name}.") == lost[name]:
                    return 0.0
            elif (
                variable.kind != "field"
                and not variable.is_global
                and self.reads(variable) <= lost[name]
            ):
                return 0.0 if is_go and variable.kind == "local" else 0.15
        return 1.0

    def mutation(self, at: Code, edits: Sequence[Edit], summary: str, weight: float) -> Mutation:
        own = [edit for edit in edits if edit.text or edit.start < edit.end]
        for name in {name for edit in own for name in re.findall(r"\b(\w+)\.\w", edit.text)}:
            own += importing.from_library(self.module, name) * (f"{name}." not in self.module.text)
        summary = f"{summary} in {self.suspect.symbol.name}"
        return Mutation(tuple(sorted(own)), summary, self.chance(at) * weight)

    def insert(self, beside: Code, lines: str, weight: float, *, after: bool = False) -> Mutation:
        """Put lines before or after a statement."""
        at = self.module.line_span(beside)[after]
        edit = self.module.inserted(at, self.module.indent(beside), lines)
        place = f"{'after' if after else 'before'} line {beside.end_line if after else beside.line}"
        return self.mutation(beside, [edit], f"Add `{short(lines)}` {place}", weight)


def short(code: str) -> str:
    return first_line(" ".join(code.split()), 90)
