"""A wrong comparison, or truth tested where None was meant."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, rules

_OTHERS = {
    "comparisons.boundary": "< <=, <= <, > >=, >= >",
    "comparisons.reverse": "< >, < >=, <= >=, <= >, > <, > <=, >= <=, >= <",
    "comparisons.negate": "== !=, != ==, is is_not, is_not is, in not_in, not_in in",
    "comparisons.at_least": "== >=, == <=, != >, != <",
    "comparisons.by_value": "is ==, is_not !=",
    "comparisons.other": "< !=, < ==, <= ==, <= !=, > !=, > ==, >= ==, >= !=, == >, == <,"
    " == in, == is, != not_in, != is_not, in ==, not_in !=",
}
"""By rule, pairs of an operator and the one that may have been meant."""


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("comparison_operator"):
        for sign in (child for child in code.children if not child.named):
            for rule, other in rules.paired_with(sign.type, _OTHERS):
                # Words are matched, not put in order.
                orders = other[0] in "<>" and sign.type[0] in "=!"
                is_odd = orders and _is_word(code.last)
                if not is_odd and (code.last.type != "none" or other.startswith("is")):
                    orders_no_number = orders and _has_no_number(site, code)
                    fit = factor("comparisons:orders_no_number", orders_no_number)
                    yield site.replace(rule, sign, other, fit)
        if len(code.parts) == 2:
            yield from _rewritten(site, code)
    for code in site.values:
        if code.type not in ("identifier", "attribute", "subscript", "call"):
            continue
        found, parent = site.scope.kinds(code), code.parent
        if found == {"bool"}:
            continue
        fit = factor("comparisons:was_none", "NoneType" in found)
        fit *= factor("comparisons:computed", not grammar.is_path(code))
        if parent.type == "not_operator":
            yield site.replace("comparisons.is_none", parent, f"{code.text} is None", fit)
        elif grammar.is_tested(code):
            yield site.replace("comparisons.is_not_none", code, f"{code.text} is not None", fit)
            number = kinds.suits(found, kinds.NUMBER)
            yield site.replace("comparisons.positive", code, f"{code.text} > 0", number)
        elif code.role == "left" and parent["operator"].text == "or":
            choice = f"{code.text} if {code.text} is not None else {parent['right'].text}"
            yield site.replace("comparisons.default_for_none", parent, choice, fit)


def _has_no_number(site: PythonSite, comparison: Code) -> bool:
    return any(
        side.last.type == "slice"
        or ((held := site.scope.kinds(side) - {"NoneType"}) and held <= kinds.PLAIN - kinds.NUMBER)
        for side in comparison.parts
    )


def _is_word(code: Code) -> bool:
    return code.type == "string" and len(code.text) > len('"a"') and code.text[1:-1].isidentifier()


def _rewritten(site: PythonSite, code: Code) -> Iterator[Idea]:
    left, operator, right = code.first, code["operators"].type, code.last
    negation = "not " if operator in ("!=", "is not", "not in") else ""
    equality = operator in ("==", "!=", "is", "is not")
    if right.type == "none":
        yield site.replace(
            "comparisons.truth_for_none", code, left.text if negation else f"not {left.text}"
        )
    elif right.type in ("true", "false") or right.text in ("0", "''", '""', "[]"):
        truthy = (right.type == "true") != bool(negation)
        yield site.replace(
            "comparisons.truth", code, left.text if truthy else f"not {left.text}", equality
        )
    if equality and left.type == "call" and grammar.callee(left) == "type":
        subject = grammar.arguments(left)[0].text if grammar.arguments(left) else ""
        yield site.replace(
            "comparisons.isinstance", code, f"{negation}isinstance({subject}, {right.text})"
        )
    textual = max(kinds.suits(site.scope.kinds(side), kinds.TEXT) for side in (left, right))
    yield from _in_one_case(site, left, right)
    if operator in ("in", "not in"):
        yield site.replace("comparisons.swap_sides", code, f"{right.text} {operator} {left.text}")
        textual = kinds.suits(site.scope.kinds(right), kinds.TEXT)
        left, right = right, left
    elif operator not in ("==", "!="):
        return
    whole = grammar.tight(left.text)
    for method in ("startswith", "endswith"):
        yield site.replace(
            "comparisons.affix", code, f"{negation}{whole}.{method}({right.text})", textual
        )
    if right.type not in grammar.LITERALS:
        sides = (whole, grammar.tight(right.text))
        first, last = sides if equality else sides[::-1]
        yield site.replace(
            "comparisons.ignore_case", code, f"{first}.lower() {operator} {last}.lower()", textual
        )


def _in_one_case(site: PythonSite, text: Code, words: Code) -> Iterator[Idea]:
    """Text that is compared with keywords, which people type in either case."""
    letters = "".join(part.text for part in words.find("string_content"))
    method = "upper" if letters.isupper() else "lower" if letters.islower() else ""
    if method and len(letters) > 1 and grammar.callee(text) not in ("upper", "lower"):
        fit = factor("comparisons:upper_case", method == "upper")
        yield site.replace(
            "comparisons.keyword_case", text, f"{grammar.tight(text.text)}.{method}()", fit
        )
