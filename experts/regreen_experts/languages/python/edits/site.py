"""A suspect's code, and the mutations that the families make of it, each with its chance."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from operator import itemgetter

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.located import Located
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.cases.finder import Cases
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.conversions import Conversions
from regreen_experts.languages.python.edits.layout import Layout
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.shared.edits import (
    Code,
    Idea,
    LazyMutations,
    Mutation,
    brief,
    shares,
)
from regreen_experts.languages.shared.edits.site import EditSite
from regreen_experts.languages.shared.mutation import T

_LEFT_ALONE = ("type", "assert_statement", "case_pattern", "as_pattern_target", "delete_statement")
_BRACKETED = ("argument_list", "slice", "parenthesized_expression")


class PythonSite(EditSite):
    """The chances are by statement."""

    module: PythonModule

    def __init__(
        self, module: PythonModule, suspect: Suspect, clues: PythonClues, located: Located
    ) -> None:
        super().__init__(module, suspect, clues.failures)
        self.clues = clues
        self._statement = cache(grammar.statement_of)
        self.root = module.definition(suspect.symbol.line)
        self._roots = [self.root]
        if suspect.symbol.name == "<module>" or not self.root:
            top, lines = module.root.parts, self._scores
            self._roots = [c for c in top if any(c.line <= line <= c.end_line for line in lines)]
            self.root = self._roots[0] if self._roots else self.root
        self.layout = Layout(module, self.root)
        self.scope = Scope(module, self.root, located.visits.get(suspect.symbol, []))
        self._coverage = located.coverage
        self.conversions = Conversions(self.scope, clues)
        self._cases = Cases(self.scope, clues)

    @cached_property
    def _chances(self) -> dict[Code, float]:
        """For each statement and clause that ran, the chance that the fault is there."""
        found: dict[Code, float] = {}
        for code in (code for root in self._roots for code in root.walk()):
            if grammar.statement_of(code) is not code or grammar.is_docstring(code):
                continue
            score = max(self._scores.get(line, 0.0) for line in _own_lines(code))
            if code.type == "else_clause":
                score = self._scores.get(grammar.body_of(code).first.line, 0.0)
            elif code is self.root or code.type == "except_clause":
                score = score or 0.3
            if score:
                found[code] = score * (2 if self.raised(code) else 1)
        return self._chances_of(found, sum(found.values()))

    @property
    def best_chance(self) -> float:
        return max(self._chances.values(), default=self.suspect.score)

    def chance(self, code: Code) -> float:
        return self._chances.get(self._statement(code), 0.0)

    def pass_discount(self, code: Code) -> float:
        """A discount for an edit that changes every run of a statement.

        Code that is always wrong seldom gets past many tests.
        """
        passing = self._passing[self._statement(code).line]
        return max(0.25, (1 + passing / max(1, len(self._coverage.failing))) ** -0.5)

    @cached_property
    def _passing(self) -> Counter[int]:
        runs = (lines.get(self.module.file, ()) for lines in self._coverage.passing.values())
        return Counter(line for lines in runs for line in lines)

    def raised(self, code: Code) -> bool:
        """Whether an exception escaped through its statement."""
        lines = _own_lines(self._statement(code))
        return bool(self.clues.escaped) and not self._raised.isdisjoint(lines)

    def cases(self, code: Code) -> dict[Case, float]:
        """The special cases that its statement may have forgotten."""
        return self._cases.at(grammar.statement_of(code), raised=self.raised(code))

    def _may_edit(self, code: Code) -> bool:
        return code.type not in _LEFT_ALONE

    @cached_property
    def values(self) -> list[Code]:
        """The expressions whose value is used, other than by being called."""
        return [
            code
            for code in self.nodes(*sorted(grammar.EXPRESSIONS))
            if grammar.is_value(code)
            and code.role != "function"
            and not (code.role == "object" and code.text in self.scope.imported)
            and not grammar.is_list_of_types(code)
            and not grammar.is_list_of_types(code.parent)
            and not grammar.is_statement(code)
            and code.parent.type not in ("except_clause", "raise_statement")
        ]

    @cached_property
    def statements(self) -> list[Code]:
        """The statements in functions that ran, and have their lines to themselves."""
        return [
            code
            for code in self._chances
            if grammar.is_statement(code)
            and code.type != "case_clause"
            and code.inside("function_definition")
            and self.module.stands_alone(code)
        ]

    def mutation(
        self, at: Code, edits: Sequence[Edit], summary: str, weight: float, *kin: str
    ) -> Mutation:
        edits = sorted(edit for edit in edits if edit.text or edit.start < edit.end)
        # A warm process takes a new import, but no new signature.
        slow = not self._body or any(self.root.start <= e.start < self._body for e in edits)
        return Mutation(tuple(edits), summary, self.chance(at) * weight, kin=kin, slow=slow)

    @cached_property
    def _body(self) -> int:
        """Where the function's signature ends; 0 for code that runs only at import."""
        function = self.root["definition"] or self.root
        lines = range(function["body"].line, function.end_line + 1)
        runs = [own.get(self.module.file, set()) for own in self._coverage.failing.values()]
        if runs and all(run.isdisjoint(lines) for run in runs):
            return 0
        return function["parameters"].end

    def later(self, at: Code, weight: float, work: Callable[[], Iterable[Idea]], *kin: str) -> Idea:
        """Put off the work on mutations of about this weight."""
        return LazyMutations(self.chance(at) * weight, work, kin=kin)

    def best_first(
        self,
        at: Code,
        total: float,
        options: Mapping[T, float],
        make: Callable[[T, float], Iterable[Idea]],
    ) -> Iterator[Idea]:
        """The ideas for each option with its share of the weight, the poor ones put off."""
        ranked = sorted(shares(total, options), key=itemgetter(1), reverse=True)

        def some(start: int) -> Iterator[Idea]:
            end = start + 4 + start // 2
            for option, weight in ranked[start:end]:
                yield from make(option, weight)
            if end < len(ranked):
                yield self.later(at, ranked[end][1], partial(some, end))

        return some(0)

    def replace(
        self, code: Code, text: str, weight: float, *, kin: str = "", needs: str = ""
    ) -> Idea:
        """Replace an expression or a token.

        `kin` names a change that may be wanted all over the statement, and `needs` a module
        that the new text uses.
        """
        change = f"{code.text}\0{text}"
        file, statement = self.module.file, self._statement(code)
        in_function = f"{change}{file}{self.root.start}"
        in_statement = f"{kin or change}{file}{statement.start}."
        work = partial(self._replaced, code, text, weight, needs)
        return self.later(
            code, weight * (text != code.text), work, change, in_function, in_statement
        )

    def _replaced(self, code: Code, text: str, weight: float, needs: str) -> Iterator[Mutation]:
        if code.named:
            text = grammar.tight(text, grammar.needed_level(code))
        if holder := code.inside("interpolation"):
            # Before Python 3.12 an f-string can't hold its own quotes, or a backslash.
            quote = holder.parent.text[-1]
            text = text.replace(quote, "'" if quote == '"' else '"')
            if "\\" in text:
                return
        edits = [self.module.edit(code.start, code.end, text)]
        if needs and self.scope.imported.get(needs) != needs:
            edits.append(self.module.importing(f"import {needs}"))
        # A token or a short name says little without the code around it.
        shown = code.parent if not code.parts and len(code.parent.text) < 60 else code
        if shown.type in _BRACKETED and len(shown.parent.text) < 60:
            shown = shown.parent
        summary = f"Replace {brief(shown.text)} with {brief(shown.with_part(code, text))}"
        if shown.type == "block" or shown.end_line > shown.line:
            summary = f"Replace {brief(code.text)} with {brief(text)}"
        yield self.mutation(code, edits, summary, weight)

    def rewrite(self, statement: Code, text: str, weight: float, summary: str = "") -> Idea:
        """Replace a statement with one or more."""

        def work() -> Iterator[Mutation]:
            laid = self.layout.laid(statement, text)
            told = summary or f"Replace {brief(statement.text)} with {brief(text)}"
            edit = self.module.edit(statement.start, statement.end, laid)
            yield self.mutation(statement, [edit], told, weight)

        return self.later(statement, weight, work, f"{statement.text}\0{text}")

    def insert(self, statement: Code, text: str, weight: float, *, after: bool = False) -> Idea:
        def work() -> Iterator[Mutation]:
            edit = self.layout.insertion(statement, text, after=after)
            place = f"{'after' if after else 'before'} {brief(statement.text.splitlines()[0])}"
            yield self.mutation(statement, [edit], f"Add {brief(text)} {place}", weight)

        return self.later(statement, weight, work)


def _own_lines(statement: Code) -> range:
    body = grammar.body_of(statement["definition"] or statement)
    return range(statement.line, max(statement.line + 1, body.first.line or statement.end_line + 1))
