"""A condition that lets too much through, or too little."""

from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.python.syntax import COMPREHENSIONS
from regreen_experts.languages.shared.edits import Code, Idea, brief, shares

_NARROW, _ELIF = "conditions.narrow", "conditions.else_to_elif"


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        if grammar.is_condition(code) or _is_returned_test(site, code):
            yield site.later(_NARROW, code, partial(_altered, site, code, 1.0))
        elif code.parent.type == "boolean_operator" and grammar.is_tested(code):
            fit = factor("conditions:operand")
            yield site.later(_NARROW, code, partial(_altered, site, code, fit), fit)
    for clause in site.nodes("else_clause"):
        if clause.parent.type == "if_statement":
            yield site.later(_ELIF, clause, partial(_limited, site, clause))
    for code in site.nodes(*COMPREHENSIONS):
        for rule, test, fit in _filters(site, code):
            edit = site.module.edit(code.last.end, code.last.end, f" if {test}")
            yield site.mutation(rule, code, [edit], f"Keep only items where {brief(test)}", fit)


def _limited(site: PythonSite, clause: Code) -> Iterator[Idea]:
    def limited(case: Case, fit: float) -> Iterator[Idea]:
        keyword, text = clause.children[0], f"elif {case.fails}"
        edit = site.module.edit(keyword.start, keyword.end, text)
        yield site.mutation(_ELIF, clause, [edit], f"Replace `else` with {brief(text)}", fit)

    return site.best_first(_ELIF, clause, site.cases(clause), limited)


def _filters(site: PythonSite, comprehension: Code) -> Iterator[tuple[str, str, float]]:
    scope = site.scope
    items = [code.text for code in comprehension.last["left"].find("identifier")]
    items = [item for item in items if item != "_"]
    holders = {
        name: kinds.suits(scope.kinds_of(name), kinds.SIZED - kinds.TEXT)
        * factor("conditions:in_field", "." in name)
        for name in scope.names(comprehension)
        if name not in grammar.names_in(comprehension) and name not in comprehension.last.text
    }
    for item in items:
        # Of a key and a value, it is the value that is missing and the key that is looked up.
        as_value, as_key = (factor("conditions:other_item", item != items[end]) for end in (-1, 0))
        yield "conditions.filter_empty", item, as_value
        yield "conditions.filter_none", f"{item} is not None", as_value
        for holder, fit in shares(as_key, holders):
            yield "conditions.filter_members", f"{item} in {holder}", fit
            yield "conditions.filter_members", f"{item} not in {holder}", fit


def _is_returned_test(site: PythonSite, code: Code) -> bool:
    return code.parent.type in ("return_statement", "assignment") and (
        code.type not in grammar.LITERALS and site.scope.kinds(code) == {"bool"}
    )


def _altered(site: PythonSite, code: Code, scale: float) -> Iterator[Idea]:
    cases = site.cases(code) | _of_branch(site, code)
    if code.type == "true":
        for case, fit in shares(1, cases):
            yield site.replace("conditions.for_true", code, case.fails, fit)
        return
    own, asked = grammar.tight(code.text, grammar.AND), _asked(code)
    # To ask again what the condition asks already would make it constant, or change nothing.
    links = (
        grammar.operands(c, sign)
        for c in (code, *code.ancestors())
        if c is code or c.type == "boolean_operator"
        for sign in ("and", "or")
    )
    made = {link.text for chain in links for link in chain}
    cases = {c: w for c, w in cases.items() if c.holds not in made and c.fails not in made}

    def altered(case: Case, fit: float) -> Iterator[Idea]:
        narrower = grammar.tight(case.fails, grammar.AND if " or " in case.fails else grammar.TUPLE)
        # A test that protects the other must come first; any other reads better last.
        protects = bool(case.subject) and case.subject in code.text
        both = f"{narrower} and {own}" if protects else f"{own} and {narrower}"
        either = f"{case.holds} or {code.text}" if protects else f"{code.text} or {case.holds}"
        narrow, widen = _room(asked.get(case.subject), case)
        yield site.replace(_NARROW, code, both, fit * narrow)
        yield site.replace("conditions.widen", code, either, fit * widen)

    yield from site.best_first(_NARROW, code, cases, altered, scale)


def _asked(condition: Code) -> dict[str, bool]:
    """The values that a condition tests for one value or for truth, and whether it pins them."""
    found = {}
    for code in condition.walk():
        if not grammar.is_tested(code) or code.parent.type == "not_operator":
            continue
        if code.type == "not_operator":
            found[code.first.text] = True
        elif code["operators"].type in ("==", "is", "!=", "is not"):
            found[code.first.text] = code["operators"].type in ("==", "is")
        else:
            found[code.text] = False
    return found


def _room(pinned: bool | None, case: Case) -> tuple[float, float]:
    """How much sense it makes to add a case with `and`, and with `or`.

    Two tests of one value mostly repeat or contradict each other.
    """
    if pinned is None:
        return 1, 1
    if pinned:
        return 0, factor("conditions:same_subject")
    repeats = case.fails == case.subject or "None" in case.fails
    again = factor("conditions:same_subject")
    narrow = factor("conditions:repeats") if repeats else again
    return narrow, again * (case.holds == f"{case.subject} == 0")


def _of_branch(site: PythonSite, code: Code) -> dict[Case, float]:
    """The cases of the statement that a condition leads to."""
    first = grammar.body_of(grammar.statement_of(code)).first
    if not site.chance(first):
        return {}
    own, fit = site.cases(code), factor("conditions:of_branch")
    return {case: max(weight * fit, own.get(case, 0)) for case, weight in site.cases(first).items()}
