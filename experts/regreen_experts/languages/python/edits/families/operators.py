"""A wrong operator, operand order or grouping."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import NOTHING, Code, Idea, rules

_OTHERS = {
    "+": {"-": 0.06, "*": 0.015, "/": 0.003, "|": 0.001},
    "-": {"+": 0.08, "*": 0.008, "/": 0.005, "%": 0.002, "//": 0.002},
    "*": {"/": 0.03, "+": 0.03, "//": 0.01, "**": 0.01, "-": 0.008, "%": 0.002},
    "/": {"//": 0.06, "*": 0.04, "%": 0.008, "-": 0.006, "+": 0.005},
    "//": {"/": 0.07, "%": 0.03, "*": 0.02, "-": 0.003, "+": 0.003},
    "%": {"//": 0.03, "/": 0.015, "*": 0.005, "-": 0.002, "+": 0.002},
    "**": {"*": 0.05, "+": 0.003},
    "&": {"|": 0.07, "^": 0.015, "-": 0.01},
    "|": {"&": 0.07, "^": 0.015, "-": 0.01},
    "^": {"**": 0.04, "|": 0.04, "&": 0.03},
    "<<": {">>": 0.07},
    ">>": {"<<": 0.07},
    "and": {"or": 0.07},
    "or": {"and": 0.07},
}


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("binary_operator", "boolean_operator"):
        yield from _binary(site, code)
    for code in site.nodes("augmented_assignment"):
        yield from rules.reassigned(site, code["operator"], 0.03, _OTHERS)
    for code in site.nodes("assignment"):
        target = code["left"].text
        if target in site.scope.variables(code) or "." in target or "[" in target:
            sign = next((child for child in code.children if child.type == "="), NOTHING)
            if sign and not code["type"] and code["left"].type != "pattern_list":
                yield site.replace(sign, "+=", 0.03 if code.inside(*grammar.LOOPS) else 0.01)
                yield site.replace(sign, "-=", 0.003)
                yield site.replace(sign, "|=", 0.001)
                yield site.replace(sign, "*=", 0.001)
    for code in site.nodes("not_operator", "unary_operator"):
        yield site.replace(code, grammar.bare(code.first).text, 0.04 * site.pass_discount(code))
    for code in site.nodes("conditional_expression"):
        yield _swap(site, code, code.first, code.last, 0.03)
    for code in site.values:
        if code.type in ("not_operator", "comparison_operator", "true", "false"):
            continue
        found = site.scope.kinds(code)
        if code.parent.type != "not_operator" and (grammar.is_tested(code) or found == {"bool"}):
            yield site.replace(code, grammar.negated(code), 0.025 * site.pass_discount(code))
        elif code.parent.type != "unary_operator" and code.text != "0" and not _is_term(code):
            weight = 0.002 * kinds.suits(found, kinds.NUMBER)
            yield site.replace(code, f"-{grammar.tight(code.text, grammar.SIGN)}", weight)


def _is_term(code: Code) -> bool:
    """Whether its sign is better changed by changing the operator before it."""
    while code.parent["operator"].text in ("*", "/"):
        code = code.parent
    return code.role == "right" and code.parent["operator"].text in ("+", "-", "+=", "-=")


def _binary(site: PythonSite, code: Code) -> Iterator[Idea]:
    left, operator, right = code["left"], code["operator"], code["right"]
    is_sequence = site.scope.kinds(code) & (kinds.TEXT | kinds.SEQUENCE)
    textual = is_sequence and operator.text in ("+", "*", "%")
    discount = 0.02 if textual else site.pass_discount(code)
    for other, weight in _OTHERS.get(operator.text, {}).items():
        yield site.replace(operator, other, weight * discount)
    if operator.text in ("-", "/", "//", "**", "<<", ">>", "%") and not textual:
        yield _swap(site, code, left, right, 0.03)
    elif operator.text in ("and", "or", "|") or (textual and operator.text == "+"):
        yield _swap(site, code, left, right, 0.015)
    if operator.text == "/":
        yield site.replace(code, f"math.ceil({code.text})", 0.004, needs="math")
    if operator.text == "//":
        exact = code.with_part(operator, "/")
        yield site.replace(code, f"math.ceil({exact})", 0.01, needs="math")
        yield site.replace(code, f"round({exact})", 0.006)
        yield site.replace(code, f"int({exact})", 0.003)
    for inner, outer in ((left, right), (right, left)):
        yield site.replace(code, grammar.bare(outer).text, 0.008)
        yield from rules.regrouped(site, code, inner, grammar.level, 0.03)


def _swap(site: PythonSite, code: Code, one: Code, other: Code, weight: float) -> Idea:
    between = site.module.between(one.end, other.start)
    first = grammar.tight(other.text, grammar.needed_level(one))
    last = grammar.tight(one.text, grammar.needed_level(other))
    return site.replace(code, first + between + last, weight * site.pass_discount(code))
