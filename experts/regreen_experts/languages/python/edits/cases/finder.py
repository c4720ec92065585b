"""Gathers the cases of a statement from all their sources."""

import re
from collections.abc import Iterator
from itertools import chain

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.cases.case import Case
from regreen_experts.languages.python.edits.cases.hazards import hazards
from regreen_experts.languages.python.edits.cases.precedents import Precedents
from regreen_experts.languages.python.edits.cases.variables import Variables
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.shared.edits import Code, likeness, strongest

_PREDICATE = re.compile(r"_*(is|has|can|looks)")
_MOST_ASKED = 4


class Cases:
    def __init__(self, scope: Scope, clues: PythonClues) -> None:
        self._scope = scope
        self._clues = clues
        self._known: dict[Code, dict[Case, float]] = {}
        self._variables = Variables(scope)
        self._precedents = Precedents(scope, clues)

    def at(self, statement: Code, *, raised: bool) -> dict[Case, float]:
        """The cases worth asking about just before a statement or clause, with their weights."""
        if statement not in self._known:
            subjects, risk = self._subjects(statement), 12 if raised else 0.3
            found = chain(
                self._variables.cases(statement, subjects),
                self._borrowed(statement),
                self._of_predicates(statement),
                self._by_precedent(subjects),
                ((case, w * risk) for case, w in hazards(self._scope, self._clues, statement)),
            )
            self._known[statement] = strongest(found)
        return self._known[statement]

    def _subjects(self, statement: Code) -> dict[str, float]:
        scope = self._scope
        subjects = {field: 0.3 if field in scope.root.text else 0.06 for field in scope.fields}
        subjects |= dict.fromkeys(scope.variables(statement), 0.3)
        subjects |= {name.lstrip("*"): 0.6 for name in scope.parameters(statement)}
        for code in grammar.header(statement):
            if code.text in subjects:
                subjects[code.text] = 1.0
            elif (
                code.type in ("attribute", "subscript")
                and code.role != "function"
                and code.last.type != "slice"
                and grammar.is_value(code)
                and scope.knows(code, statement)
            ):
                subjects[code.text] = 0.3
        return {name: w * (1 + self._clues.mention(name)) for name, w in subjects.items()}

    def _by_precedent(self, subjects: dict[str, float]) -> Iterator[tuple[Case, float]]:
        for name in sorted(subjects, key=lambda name: -subjects[name])[:_MOST_ASKED]:
            yield from ((case, subjects[name] * w) for case, w in self._precedents.about(name))

    def _borrowed(self, at: Code) -> Iterator[tuple[Case, float]]:
        """What the rest of the file asks about the same names."""
        used = {code.text for code in grammar.header(at)}.intersection(self._scope.variables(at))
        for code in self._scope.module.conditions:
            asker = grammar.statement_of(code)
            settled = asker.holds(at) or code.text in self._scope.fields
            if not settled and self._scope.knows(code, at):
                weight = 0.2 if self._scope.root.holds(code) else 0.1
                weight *= 1 + 2 * len(used & self._scope.module.free_names(code))
                yield Case(code.text, grammar.negated(code)), weight
                yield Case(grammar.negated(code), code.text), weight

    def _of_predicates(self, at: Code) -> Iterator[tuple[Case, float]]:
        """What the file's own yes-or-no functions say of the values in a condition."""
        module = self._scope.module
        for call in (code for code in grammar.header(at) if code.type == "call"):
            given, own = grammar.arguments(call), grammar.callee(call)
            if len(given) != 1 or not grammar.is_path(given[0]) or not _PREDICATE.match(own):
                continue
            for name, kind in module.globals.items():
                if kind in ("function", "import") and name != own and _PREDICATE.match(name):
                    check = f"{name}({given[0].text})"
                    weight = (0.1 + 2 * likeness(own, name)) * (1 + self._clues.mention(name))
                    yield Case(check, f"not {check}"), weight
                    yield Case(f"not {check}", check), weight / 2
