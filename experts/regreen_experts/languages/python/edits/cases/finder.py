"""Finds the cases that a statement may have forgotten."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.cases.variables import Variables
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import NOTHING, Code, likeness, strongest

_PREDICATE = re.compile(r"_*(is|has|can|looks)")
_MOST_ASKED = 4
_CROWD = 12
"""More precedents than this share the weight of so many."""


class Cases:
    def __init__(self, scope: Scope, clues: PythonClues) -> None:
        self._scope = scope
        self._clues = clues
        self._known: dict[Code, dict[Case, float]] = {}
        self._variables = Variables(scope)
        self._precedents = cache(lambda name: list(self._about(name)))

    def at(self, statement: Code, *, raised: bool) -> dict[Case, float]:
        """The cases worth asking about just before a statement or clause, with their weights."""
        if statement not in self._known:
            subjects = self._subjects(statement)
            risk = factor("cases:hazard_that_raised" if raised else "cases:hazard")
            found = chain(
                self._variables.cases(statement, subjects),
                self._borrowed(statement),
                self._of_predicates(statement),
                self._by_precedent(subjects),
                ((case, w * risk) for case, w in self._hazards(statement)),
            )
            cases, settled = strongest(found), _settled(statement)
            for case in [case for case in cases if case.holds in settled or case.fails in settled]:
                cases[case] *= factor("cases:settled")
            self._known[statement] = cases
        return self._known[statement]

    def _subjects(self, statement: Code) -> dict[str, float]:
        scope = self._scope
        subjects = {
            field: factor("subject:used_field" if field in scope.root.text else "subject:field")
            for field in scope.fields
        }
        subjects |= dict.fromkeys(scope.variables(statement), factor("subject:local"))
        subjects |= {
            name.lstrip("*"): factor("subject:parameter") for name in scope.parameters(statement)
        }
        for code in grammar.header(statement):
            if code.text in subjects:
                subjects[code.text] = factor("subject:in_statement")
            elif (
                code.type in ("attribute", "subscript")
                and code.role != "function"
                and code.last.type != "slice"
                and grammar.is_value(code)
                and scope.knows(code, statement)
            ):
                subjects[code.text] = factor("subject:part")
        return {
            name: w * factor("subject:mentioned", self._clues.mention(name))
            for name, w in subjects.items()
        }

    def _by_precedent(self, subjects: dict[str, float]) -> Iterator[tuple[Case, float]]:
        for name in sorted(subjects, key=lambda name: -subjects[name])[:_MOST_ASKED]:
            yield from ((case, subjects[name] * w) for case, w in self._precedents(name))

    def _borrowed(self, at: Code) -> Iterator[tuple[Case, float]]:
        """What the rest of the file asks about the same names."""
        used = {code.text for code in grammar.header(at)}.intersection(self._scope.variables(at))
        for code in self._scope.module.conditions:
            asker = grammar.statement_of(code)
            settled = asker.holds(at) or code.text in self._scope.fields
            if not settled and self._scope.knows(code, at):
                weight = factor("cases:borrowed") * factor(
                    "cases:borrowed_nearby", self._scope.root.holds(code)
                )
                weight *= factor(
                    "cases:borrowed_names", len(used & self._scope.module.free_names(code)) ** 0.5
                )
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
                    weight = factor("cases:predicate") * (0.05 + likeness(own, name))
                    weight *= factor("subject:mentioned", self._clues.mention(name))
                    yield Case(check, f"not {check}"), weight
                    yield Case(f"not {check}", check), weight

    def _hazards(self, statement: Code) -> Iterator[tuple[Case, float]]:
        """The cases in which the statement itself would raise."""
        scope, clues, escaped = self._scope, self._clues, self._clues.escaped
        for code in grammar.header(statement):
            if not scope.knows(code, statement):
                continue
            if code.type == "subscript" and code.last.type != "slice":
                whole, key = code.first.text, code.last.text
                if key in ("0", "-1"):
                    yield (
                        Case(f"not {whole}", whole, whole),
                        factor("cases:no_index_error", "IndexError" not in escaped),
                    )
                elif "KeyError" in escaped or scope.kinds(code.first) & kinds.MAPPING:
                    yield Case(f"{key} not in {whole}", f"{key} in {whole}", key), 1.0
                elif key.isdigit():
                    yield Case(f"len({whole}) <= {key}", f"len({whole}) > {key}", whole), 1.0
                else:
                    yield Case(f"{key} >= len({whole})", f"{key} < len({whole})", key), 1.0
            elif code.type == "attribute" and code["attribute"].text in clues.unknown_names:
                owner = code.first.text
                if "'NoneType'" in clues.message:
                    yield Case(f"{owner} is None", f"{owner} is not None", owner), 1.0
                else:
                    quote = scope.module.quote
                    check = f"hasattr({owner}, {quote}{code.last.text}{quote})"
                    yield Case(f"not {check}", check, owner), factor("cases:lacks_attribute")
            elif code["operator"].text in ("/", "//", "%") and "ZeroDivisionError" in escaped:
                divisor = grammar.bare(code.last)
                if grammar.callee(divisor) == "len":
                    whole = divisor["arguments"].first.text
                    yield Case(f"not {whole}", whole, whole), 1.0
                else:
                    yield Case(f"{divisor.text} == 0", f"{divisor.text} != 0", divisor.text), 1.0
            elif (
                grammar.callee(code) in ("remove", "index") and code["function"].type == "attribute"
            ):
                whole, item = code["function"].first.text, code["arguments"].first.text
                yield Case(f"{item} not in {whole}", f"{item} in {whole}", item), 1.0

    def _about(self, name: str) -> Iterator[tuple[Case, float]]:
        """What the file asks about other values, asked about this one."""
        seen = self._scope.kinds_of(name) if name in self._scope.values else kinds.ANY
        for (holds, fails), (weight, kind) in self._questions.items():
            # A type that was not seen may still be a base of one that was.
            fit = 1.0
            if kind in seen:
                fit = factor("cases:precedent_seen_type")
            elif kind and seen:
                fit = factor("cases:precedent_other_type") * bool(seen - kinds.PLAIN)
            if fit:
                one, other = holds.replace("{}", name, 1), fails.replace("{}", name, 1)
                yield Case(one, other, name), weight * fit
                yield Case(other, one, name), weight * fit * factor("cases:precedent_negated")

    @cached_property
    def _questions(self) -> dict[tuple[str, str], tuple[float, str]]:
        """Each with its opposite, its weight and the type that it asks for, if any."""
        scope, module = self._scope, self._scope.module
        found = {}
        for named in module.tested_types:
            if self._is_global(named):
                check = f"isinstance({{}}, {named.text})"
                found[check, f"not {check}"] = named.text.rpartition(".")[2]
        for code in module.conditions:
            subject = _subject(code)
            rest = [part for part in (*code.parts, *grammar.arguments(code)) if part is not subject]
            if not subject or "{}" in code.text:
                continue
            if all(self._is_global(part) for part in rest if part.type != "argument_list"):
                if code.type == "call":
                    check = code.with_part(subject, "{}")
                    found[check, f"not {check}"] = ""
                else:
                    sign, other = code["operators"].type, code.last.text
                    sign, opposite = ("is", "is not") if "is" in sign else ("in", "not in")
                    found[f"{{}} {sign} {other}", f"{{}} {opposite} {other}"] = ""
        home = (scope.owner or scope.root).text
        weights = {
            pair: factor("cases:precedent_mentioned", self._clues.mention(kind or pair[0]))
            * factor("cases:precedent_nearby", (kind or pair[0].strip("{})")) in home)
            for pair, kind in found.items()
        }
        scale = factor("cases:precedent") * _CROWD / max(_CROWD, sum(weights.values()))
        return {pair: (weights[pair] * scale, kind) for pair, kind in found.items()}

    def _is_global(self, code: Code) -> bool:
        """Whether it means the same here as where it stands."""
        module = self._scope.module
        return all(
            (name in module.globals or name in kinds.BUILTINS) and name not in self._scope.bindings
            for name in module.free_names(code)
        )


def _settled(at: Code) -> set[str]:
    """The tests whose outcome is known there, from the branches around it and the guards above."""
    found: list[Code] = []
    for code in (at, *at.ancestors()):
        if code.type == "function_definition":
            break
        if code.role == "consequence":
            found += grammar.operands(code.parent["condition"], "and")
        for above in code.parent.parts if code.parent.type in ("block", "if_statement") else ():
            if above is code:
                break
            if code.role == "alternative":
                found += grammar.operands(
                    above if above.role == "condition" else above["condition"], "or"
                )
            elif above["consequence"].last.type in grammar.EXITS:
                found += grammar.operands(above["condition"], "or")
    if not found:
        return set()
    # What was assigned since the test may have changed.
    changed = [
        c
        for c in at.inside("function_definition").find("identifier", "attribute")
        if c.end <= at.start and grammar.is_target(c)
    ]
    return {
        test.text
        for test in found
        if not any(own.start > test.start and own.text in test.text for own in changed)
    }


def _subject(test: Code) -> Code:
    """The value in `check(value, ...)`, `value is SENTINEL` or `value in TABLE`."""
    subject = NOTHING
    if test.type == "call" and grammar.callee(test) != "isinstance":
        subject = test["arguments"].first
    elif len(test.parts) == 2 and test["operators"].type in ("is", "is not", "in", "not in"):
        subject = test.first if grammar.is_path(test.last) else NOTHING
    return subject if grammar.is_path(subject) else NOTHING
