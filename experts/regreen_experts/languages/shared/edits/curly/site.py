"""One suspect, with all that a family needs to make edits there."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from regreen_experts.core.patch import Edit
from regreen_experts.core.words import first_line
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.shared.edits import NOTHING, Code, Idea, Mutation, shares
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.clues import CurlyClues
from regreen_experts.languages.shared.edits.curly.kinds import Types
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.languages.shared.edits.site import EditSite
from regreen_experts.symbols.variables import Variable

_LEFT_ALONE = re.compile(
    r"type_(annotation|arguments|parameters|alias.*)|.*_type|decorator|modifiers|attribute_item"
    r"|(import|use)_.*|jsx_closing_element|ERROR|macro_definition|throw_statement"
)
_ASIDES = re.compile(
    r"(console|log|logger|LOG(GER)?|System\.(out|err))\.|debug\w*[(!]|(e?print(ln)?|panic|assert\w*)!"
)
_THROWS = re.compile(r"throw\b|panic!?\(")


class CurlySite(EditSite):
    """The chances are by line."""

    module: CurlyModule

    def __init__(self, module: CurlyModule, suspect: Suspect, clues: CurlyClues) -> None:
        super().__init__(module, suspect, clues.failures)
        self.clues, self.dialect, self.types = clues, module.dialect, Types(module)
        self._lines = range(suspect.symbol.line, suspect.symbol.end_line + 1)
        scores = (
            dict.fromkeys(self._lines if clues.fails_to_build else (), factor("place:untraced"))
            | self._scores
        )
        scores = {n: own * factor("place:raised", n in self._raised) for n, own in scores.items()}
        for thrown, guard in self._guards():
            scores[guard] = scores.get(guard, 0.0) + scores.pop(thrown, 0.0)
        signature = {suspect.symbol.name_line: factor("place:untraced")}
        self._chances = self._chances_of(signature | scores, sum(scores.values()))
        self.best_chance = max(self._chances.values())

    def _guards(self) -> Iterator[tuple[int, int]]:
        """The line of each `throw` that a failure came from, and of the condition that led to it.

        The `throw` is never edited, so the condition takes its chance.
        """
        for line in sorted(self._raised.intersection(self._lines)):
            thrown = (own for own in self.module.on_line(line) if _THROWS.match(own.text))
            guard = next(thrown, NOTHING).inside("if_statement")["condition"]
            if guard and guard.line in self._lines and guard.line != line:
                yield line, guard.line

    def chance(self, code: Code) -> float:
        """Coverage may name only the first line of a long statement."""
        own = self._chances.get(code.line)
        return own or self._chances.get(grammar.statement_of(code).line, 0.0)

    def raised(self, code: Code) -> bool:
        return code.line in self._raised

    def _may_edit(self, code: Code) -> bool:
        if code.line > self._lines[-1] or code.end_line < self._lines[0]:
            return False
        is_aside = code.type in (*grammar.CALLS, "macro_invocation") and _ASIDES.match(code.text)
        return not (is_aside or _LEFT_ALONE.fullmatch(code.type))

    def cite(self, code: str) -> str:
        return f"`{first_line(' '.join(code.split()), 90)}`"

    @cached_property
    def values(self) -> list[Code]:
        """The expressions that are read, other than the names of modules and types."""
        return [
            code
            for code in filter(grammar.is_value, self.nodes(*grammar.VALUES))
            if code.type != "identifier" or not grammar.is_receiver(code) or self.variable(code)
        ]

    @cached_property
    def statements(self) -> list[Code]:
        """Those that ran, and have their lines to themselves."""
        return [
            code
            for code in self.nodes(*self._nodes)
            if code.parent.type in grammar.BLOCKS
            and code in grammar.statements(code.parent)
            and self.module.stands_alone(code)
            and grammar.function_of(code)
        ]

    def variable(self, name: Code) -> Variable | None:
        return self.module.variables.at(name.text, name.start)

    def visible(self, code: Code) -> list[Variable]:
        """The variables that a bare name can mean there."""
        variables, fields = self.module.variables, self.dialect.has_implicit_this
        found = (variables.at(name, code.start) for name in variables.named if name != "_")
        return [v for v in found if v and v.start != code.start and (fields or v.kind != "field")]

    @cached_property
    def reads(self) -> Counter[Variable | None]:
        """How often the suspect reads each variable."""
        everywhere = self.module.index.references(self.module.file)
        uses = (use for use in everywhere if not use.receiver and use.line in self._lines)
        found = ((use, self.module.variables.at(use.name, use.byte)) for use in uses)
        return Counter(
            variable
            for use, variable in found
            if variable
            and variable.start != use.byte
            and not grammar.is_target(self.module.code_at(use.byte))
        )

    def replace(self, rule: str, code: Code, text: str, fit: float = 1) -> Mutation:
        if code.named and code.parent.type != "token_tree":
            text = grammar.tight(text, grammar.needed_level(code))
        if text[:1] in "+-" and self.module.data[code.start - 1 : code.start] == text[:1].encode():
            text = f"({text})"
        shown = code
        while shown.parent.line == shown.parent.end_line and (
            len(shown.parent.text) <= 40 or not shown.named
        ):
            shown = shown.parent
        edits = [self.module.edit(code.start, code.end, text)]
        summary = f"Change {self.cite(shown.text)} to {self.cite(shown.with_part(code, text))}"
        fit *= self.unused_discount(code, text)
        return self.mutation(rule, code, edits, summary, fit and fit * self._usual(code, text))

    def _usual(self, code: Code, text: str) -> float:
        module, (start, end) = self.module, self.module.line_span(code)
        new = module.before(code) + text + module.between(code.end, end)
        return module.habits.favour(module.between(start, end), new)

    def unused_discount(self, code: Code, text: str) -> float:
        """A discount if the text in its place leaves a variable or an import unused."""
        kept, is_error = set(grammar.NAME.findall(text)), self.dialect.rejects_unused
        lost = Counter(c.text for c in code.find("identifier") if grammar.is_value(c))
        for name in lost.keys() - kept:
            variable = self.module.variables.at(name, code.start)
            if variable is None:
                if is_error and self.module.text.count(f"{name}.") == lost[name]:
                    return 0.0
            elif grammar.is_local(variable) and self.reads[variable] <= lost[name]:
                return (
                    0.0 if is_error and variable.kind == "local" else factor("edit:leaves_unused")
                )
        return 1.0

    def mutation(
        self, rule: str, at: Code, edits: Sequence[Edit], summary: str, fit: float = 1
    ) -> Mutation:
        own = [edit for edit in edits if edit.text or edit.start < edit.end]
        for name in {name for edit in own for name in re.findall(r"\b(\w+)\.\w", edit.text)}:
            own += self.module.library_import(name) * (f"{name}." not in self.module.text)
        summary = f"{summary} in {self.suspect.symbol.name}"
        return Mutation(tuple(sorted(own)), summary, self.chance(at) * factor(rule) * fit, rule)

    def insert(
        self, rule: str, beside: Code, lines: str, fit: float = 1, *, after: bool = False
    ) -> Mutation:
        """Put lines before or after a statement."""
        at = self.module.line_span(beside)[after]
        edit = self.module.inserted(at, self.module.indent(beside), lines)
        place = f"{'after' if after else 'before'} line {beside.end_line if after else beside.line}"
        return self.mutation(rule, beside, [edit], f"Add {self.cite(lines)} {place}", fit)

    def replace_any(
        self, rule: str, code: Code, options: Mapping[str, float], fit: float = 1
    ) -> Iterator[Idea]:
        """Replace it with each option, for that option's share of the fit."""
        return (self.replace(rule, code, text, share) for text, share in shares(fit, options))
