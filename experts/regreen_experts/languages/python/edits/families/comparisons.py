"""A wrong comparison, or truth tested where None was meant."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea

_OTHERS = {
    "<": {"<=": 0.12, ">": 0.035, ">=": 0.025, "!=": 0.006, "==": 0.006},
    "<=": {"<": 0.12, ">=": 0.035, ">": 0.025, "==": 0.008, "!=": 0.003},
    ">": {">=": 0.12, "<": 0.035, "<=": 0.025, "!=": 0.008, "==": 0.006},
    ">=": {">": 0.12, "<=": 0.035, "<": 0.025, "==": 0.008, "!=": 0.003},
    "==": {"!=": 0.04, ">=": 0.02, "<=": 0.02, ">": 0.006, "<": 0.006, "in": 0.004, "is": 0.004},
    "!=": {"==": 0.05, ">": 0.015, "<": 0.015, "not in": 0.004, "is not": 0.004},
    "is": {"is not": 0.04, "==": 0.03},
    "is not": {"is": 0.04, "!=": 0.03},
    "in": {"not in": 0.04, "==": 0.008},
    "not in": {"in": 0.04, "!=": 0.008},
}


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("comparison_operator"):
        for sign in code.children:
            for other, weight in _OTHERS.get(sign.type, {}).items():
                edge = other[0] in "<>" and (sign.type == "==" or other[0] == sign.type[0])
                # Words are matched, not put in order.
                is_odd = other[0] in "<>" and sign.type[0] in "=!" and _is_word(code.last)
                if not is_odd and (code.last.type != "none" or other.startswith("is")):
                    discount = 1 if edge else site.pass_discount(code)
                    yield site.replace(sign, other, weight * discount)
        if len(code.parts) == 2:
            yield from _rewritten(site, code)
    for code in site.values:
        if code.type not in ("identifier", "attribute", "subscript", "call"):
            continue
        found, parent = site.scope.kinds(code), code.parent
        if found == {"bool"}:
            continue
        weight = 0.06 if "NoneType" in found else 0.03 if grammar.is_path(code) else 0.015
        if parent.type == "not_operator":
            yield site.replace(parent, f"{code.text} is None", weight)
        elif grammar.is_tested(code):
            yield site.replace(code, f"{code.text} is not None", weight)
            number, sized = kinds.suits(found, kinds.NUMBER), kinds.suits(found, kinds.SIZED)
            yield site.replace(code, f"{code.text} > 0", 0.005 * number)
            yield site.replace(code, f"len({code.text}) > 1", 0.002 * sized)
        elif code.role == "left" and parent["operator"].text == "or":
            choice = f"{code.text} if {code.text} is not None else {parent['right'].text}"
            yield site.replace(parent, choice, weight)


def _is_word(code: Code) -> bool:
    return code.type == "string" and len(code.text) > len('"a"') and code.text[1:-1].isidentifier()


def _rewritten(site: PythonSite, code: Code) -> Iterator[Idea]:
    left, operator, right = code.first, code["operators"].type, code.last
    negation = "not " if operator in ("!=", "is not", "not in") else ""
    equality = operator in ("==", "!=", "is", "is not")
    if right.type == "none":
        yield site.replace(code, left.text if negation else f"not {left.text}", 0.02)
    elif right.type in ("true", "false") or right.text in ("0", "''", '""', "[]"):
        truthy = (right.type == "true") != bool(negation)
        yield site.replace(code, left.text if truthy else f"not {left.text}", 0.01 * equality)
    if equality and left.type == "call" and grammar.callee(left) == "type":
        subject = grammar.arguments(left)[0].text if grammar.arguments(left) else ""
        yield site.replace(code, f"{negation}isinstance({subject}, {right.text})", 0.08)
    textual = max(kinds.suits(site.scope.kinds(side), kinds.TEXT) for side in (left, right))
    yield from _in_one_case(site, left, right)
    if operator in ("in", "not in"):
        yield site.replace(code, f"{right.text} {operator} {left.text}", 0.006)
        textual = kinds.suits(site.scope.kinds(right), kinds.TEXT)
        left, right = right, left
    elif operator not in ("==", "!="):
        return
    whole = grammar.tight(left.text)
    for method in ("startswith", "endswith"):
        yield site.replace(code, f"{negation}{whole}.{method}({right.text})", 0.005 * textual)
    if right.type not in grammar.LITERALS:
        sides = (whole, grammar.tight(right.text))
        first, last = sides if equality else sides[::-1]
        yield site.replace(code, f"{first}.lower() {operator} {last}.lower()", 0.01 * textual)


def _in_one_case(site: PythonSite, text: Code, words: Code) -> Iterator[Idea]:
    """Text that is compared with keywords, which people type in either case."""
    letters = "".join(part.text for part in words.find("string_content"))
    method = "upper" if letters.isupper() else "lower" if letters.islower() else ""
    if method and len(letters) > 1 and grammar.callee(text) not in ("upper", "lower"):
        weight = 0.04 if method == "upper" else 0.015
        yield site.replace(text, f"{grammar.tight(text.text)}.{method}()", weight)
