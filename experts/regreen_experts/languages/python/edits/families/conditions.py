"""A condition that lets too much through, or too little."""

from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.cases import Case
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.syntax import COMPREHENSIONS
from regreen_experts.languages.shared.edits import Code, Idea, brief, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        if grammar.is_condition(code) or _is_returned_test(site, code):
            yield site.later(code, 0.03, partial(_altered, site, code, 1.0))
        elif code.parent.type == "boolean_operator" and grammar.is_tested(code):
            yield site.later(code, 0.005, partial(_altered, site, code, 0.2))
    for clause in site.nodes("else_clause"):
        if clause.parent.type == "if_statement":
            for case, weight in shares(0.06, site.cases(clause)):
                keyword = clause.children[0]
                summary = f"Replace `else` with {brief(f'elif {case.fails}')}"
                edit = site.module.edit(keyword.start, keyword.end, f"elif {case.fails}")
                yield site.mutation(clause, [edit], summary, weight)
    for code in site.nodes(*COMPREHENSIONS):
        for test, weight in _filters(site, code):
            edit = site.module.edit(code.last.end, code.last.end, f" if {test}")
            yield site.mutation(code, [edit], f"Keep only items where {brief(test)}", weight)


def _filters(site: PythonSite, comprehension: Code) -> Iterator[tuple[str, float]]:
    scope = site.scope
    items = [code.text for code in comprehension.last["left"].find("identifier")]
    items = [item for item in items if item != "_"]
    holders = {
        name: kinds.suits(scope.kinds_of(name), kinds.SIZED - kinds.TEXT)
        * (0.3 if "." in name else 1)
        for name in scope.names(comprehension)
        if name not in grammar.names_in(comprehension) and name not in comprehension.last.text
    }
    for item in items:
        # Of a key and a value, it is the value that is missing and the key that is looked up.
        as_value, as_key = (1 if item == items[end] else 0.2 for end in (-1, 0))
        yield item, 0.02 * as_value
        yield f"{item} is not None", 0.02 * as_value
        yield f"{item}.strip()", 0.005 * as_value
        for holder, weight in shares(0.006 * as_key, holders):
            yield f"{item} in {holder}", weight
            yield f"{item} not in {holder}", weight


def _is_returned_test(site: PythonSite, code: Code) -> bool:
    return code.parent.type in ("return_statement", "assignment") and (
        code.type not in grammar.LITERALS and site.scope.kinds(code) == {"bool"}
    )


def _altered(site: PythonSite, code: Code, scale: float) -> Iterator[Idea]:
    cases = site.cases(code) | _of_branch(site, code)
    if code.type == "true":
        for case, weight in shares(0.1, cases):
            yield site.replace(code, case.fails, weight)
        return
    own, asked = grammar.tight(code.text, grammar.AND), _asked(code)
    cases = {c: w for c, w in cases.items() if code.text not in (c.holds, c.fails)}

    def altered(case: Case, weight: float) -> Iterator[Idea]:
        narrower = grammar.tight(case.fails, grammar.AND if " or " in case.fails else grammar.TUPLE)
        # A test that protects the other must come first; any other reads better last.
        protects = bool(case.subject) and case.subject in code.text
        both = f"{narrower} and {own}" if protects else f"{own} and {narrower}"
        either = f"{case.holds} or {code.text}" if protects else f"{code.text} or {case.holds}"
        narrow, widen = _room(asked.get(case.subject), case)
        yield site.replace(code, both, weight * narrow)
        yield site.replace(code, either, 0.6 * weight * widen)
        yield site.replace(code, case.fails, 0.075 * weight)

    yield from site.best_first(code, 0.16 * scale, cases, altered)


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
        return 0, 0.4
    repeats = case.fails == case.subject or "None" in case.fails
    return 0.1 if repeats else 0.5, 0.3 * (case.holds == f"{case.subject} == 0")


def _of_branch(site: PythonSite, code: Code) -> dict[Case, float]:
    """The cases of the statement that a condition leads to."""
    first = grammar.body_of(grammar.statement_of(code)).first
    if not site.chance(first):
        return {}
    own = site.cases(code)
    return {case: max(weight * 0.7, own.get(case, 0)) for case, weight in site.cases(first).items()}
