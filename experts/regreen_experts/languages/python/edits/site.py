"""A suspect's code, and the mutations that the families make of it, each with its chance."""

import math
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
from regreen_experts.languages.python.edits.places import Places
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.python.edits.weights import WEIGHTS, factor
from regreen_experts.languages.python.edits.wording import Wording
from regreen_experts.languages.shared.edits import (
    Code,
    Idea,
    LazyMutations,
    Mutation,
    brief,
    shares,
)
from regreen_experts.languages.shared.edits.site import EditSite
from regreen_experts.languages.shared.edits.weights import Facts
from regreen_experts.languages.shared.mutation import T

_LEFT_ALONE = ("type", "case_pattern", "as_pattern_target", "delete_statement")
_BRACKETED = ("argument_list", "slice", "parenthesized_expression")
_SUREST = 0.9
_BEST_SHARE = 0.2
"""About what the best of a rule's many options gets."""


class PythonSite(EditSite):
    """The chances are by statement."""

    module: PythonModule

    def __init__(
        self,
        module: PythonModule,
        suspect: Suspect,
        clues: PythonClues,
        places: Places,
        located: Located,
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
        self._places = places
        self._wording = Wording(self.scope, clues)
        self._facts, self._weight = cache(self._facts_of), cache(self._weight_of)
        self._of_facts = cache(WEIGHTS.of_facts)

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
                score = score or factor("place:untraced")
            if score:
                found[code] = score * factor("place:raised", self.raised(code))
        return self._chances_of(found, sum(found.values()))

    @cached_property
    def best_chance(self) -> float:
        return max(self._chances.values(), default=self.suspect.score)

    def chance(self, code: Code) -> float:
        return self._chances.get(self._statement(code), 0.0)

    def _facts_of(self, statement: Code) -> Facts:
        raised, count = self.raised(statement), len(self.statements)
        below_best = self.best_chance / (self._chances.get(statement) or self.best_chance or 1)
        return (
            *self._places.facts(self.module.file, statement, raised=raised, statements=count),
            # With these the table can trust the locator more or less.
            ("unlikely_line", math.log2(below_best or 1)),
            ("unlikely_suspect", -math.log2(self.suspect.score or 1)),
        )

    def _weight_of(self, rule: str, statement: Code) -> float:
        facts = self._of_facts(rule, self._facts(statement))
        return self._chances.get(statement, 0.0) * factor(rule) * facts

    def weight(self, rule: str, at: Code) -> float:
        """The likelihood of a rule's edit at a place, before its own facts."""
        return self._weight(rule, self._statement(at))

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
        self, rule: str, at: Code, edits: Sequence[Edit], summary: str, fit: float = 1, *kin: str
    ) -> Mutation:
        edits = sorted(edit for edit in edits if edit.text or edit.start < edit.end)
        # A warm process takes a new import, but no new signature.
        slow = not self._body or any(self.root.start <= e.start < self._body for e in edits)
        if edits and fit:
            facts = self._wording.facts(edits[-1])
            fit *= 0 if facts is None else self._of_facts(rule, facts)
        likelihood = min(_SUREST, self.weight(rule, at) * fit)
        return Mutation(tuple(edits), summary, likelihood, rule, kin, slow)

    @cached_property
    def _body(self) -> int:
        """Where the function's signature ends; 0 for code that runs only at import."""
        function = self.root["definition"] or self.root
        lines = range(function["body"].line, function.end_line + 1)
        runs = [own.get(self.module.file, set()) for own in self._coverage.failing.values()]
        if runs and all(run.isdisjoint(lines) for run in runs):
            return 0
        return function["parameters"].end

    def later(
        self, rule: str, at: Code, work: Callable[[], Iterable[Idea]], fit: float = 1
    ) -> Idea:
        """Put off the work on a rule that divides its weight among many options."""
        return LazyMutations(self.weight(rule, at) * fit * _BEST_SHARE, work)

    def best_first(
        self,
        rule: str,
        at: Code,
        options: Mapping[T, float],
        make: Callable[[T, float], Iterable[Idea]],
        fit: float = 1,
    ) -> Iterator[Idea]:
        """The ideas for each option with its share of the fit, the poor ones put off."""
        ranked = sorted(shares(fit, options), key=itemgetter(1), reverse=True)

        def some(start: int) -> Iterator[Idea]:
            end = start + 4 + start // 2
            for option, share in ranked[start:end]:
                yield from make(option, share)
            if end < len(ranked):
                yield LazyMutations(self.weight(rule, at) * ranked[end][1], partial(some, end))

        return some(0)

    def replace_any(
        self, rule: str, code: Code, options: Mapping[str, float], fit: float = 1
    ) -> Iterator[Idea]:
        """Replace it with each option, for that option's share of the fit."""
        return self.best_first(
            rule, code, options, lambda text, share: [self.replace(rule, code, text, share)], fit
        )

    def replace(
        self, rule: str, code: Code, text: str, fit: float = 1, *, kin: str = "", needs: str = ""
    ) -> Idea:
        """Replace an expression or a token.

        `kin` names a change that may be wanted all over the statement, and `needs` a module
        that the new text uses.
        """
        change = f"{code.text}\0{text}"
        file, statement = self.module.file, self._statement(code)
        in_function = f"{change}{file}{self.root.start}"
        in_statement = f"{kin or change}{file}{statement.start}."
        work = partial(self._replaced, rule, code, text, fit, needs)
        likelihood = self._weight(rule, statement) * fit if text != code.text else 0.0
        return LazyMutations(likelihood, work, kin=(change, in_function, in_statement))

    def _replaced(
        self, rule: str, code: Code, text: str, fit: float, needs: str
    ) -> Iterator[Mutation]:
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
        yield self.mutation(rule, code, edits, summary, fit)

    def rewrite(
        self, rule: str, statement: Code, text: str, fit: float = 1, summary: str = ""
    ) -> Idea:
        """Replace a statement with one or more."""

        def work() -> Iterator[Mutation]:
            laid = self.layout.laid(statement, text)
            told = summary or f"Replace {brief(statement.text)} with {brief(text)}"
            edit = self.module.edit(statement.start, statement.end, laid)
            yield self.mutation(rule, statement, [edit], told, fit)

        return LazyMutations(
            self.weight(rule, statement) * fit, work, kin=(f"{statement.text}\0{text}",)
        )

    def insert(
        self, rule: str, statement: Code, text: str, fit: float = 1, *, after: bool = False
    ) -> Idea:
        def work() -> Iterator[Mutation]:
            edit = self.layout.insertion(statement, text, after=after)
            place = f"{'after' if after else 'before'} {brief(statement.text.splitlines()[0])}"
            yield self.mutation(rule, statement, [edit], f"Add {brief(text)} {place}", fit)

        return LazyMutations(self.weight(rule, statement) * fit, work)


def _own_lines(statement: Code) -> range:
    body = grammar.body_of(statement["definition"] or statement)
    return range(statement.line, max(statement.line + 1, body.first.line or statement.end_line + 1))
