"""A wrong operator, operand order or grouping."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import NOTHING, Code, Idea, rules


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("binary_operator", "boolean_operator"):
        yield from _binary(site, code)
    for code in site.nodes("augmented_assignment"):
        sign = code["operator"]
        yield site.replace("operators.assign", sign, "=")
        yield from (
            site.replace(rule, sign, f"{new}=")
            for rule, new in rules.other_operators(sign.text[:-1])
        )
    for code in site.nodes("assignment"):
        target = code["left"].text
        if target in site.scope.variables(code) or "." in target or "[" in target:
            sign = next((child for child in code.children if child.type == "="), NOTHING)
            if sign and not code["type"] and code["left"].type != "pattern_list":
                yield site.replace("operators.accumulate", sign, "+=")
                for other in ("-=", "|=", "*="):
                    yield site.replace("operators.update", sign, other)
    for code in site.nodes("not_operator", "unary_operator"):
        yield site.replace("operators.drop_sign", code, grammar.bare(code.first).text)
    for code in site.nodes("conditional_expression"):
        yield _swap(site, "operators.swap_choices", code, code.first, code.last)
    for code in site.values:
        if code.type in ("not_operator", "comparison_operator", "true", "false"):
            continue
        found = site.scope.kinds(code)
        if code.parent.type != "not_operator" and (grammar.is_tested(code) or found == {"bool"}):
            yield site.replace("operators.negate", code, grammar.negated(code))
        elif code.parent.type != "unary_operator" and code.text != "0" and not _is_term(code):
            fit = kinds.suits(found, kinds.NUMBER)
            yield site.replace(
                "operators.minus", code, f"-{grammar.tight(code.text, grammar.SIGN)}", fit
            )


def _is_term(code: Code) -> bool:
    """Whether its sign is better changed by changing the operator before it."""
    while code.parent["operator"].text in ("*", "/"):
        code = code.parent
    return code.role == "right" and code.parent["operator"].text in ("+", "-", "+=", "-=")


def _binary(site: PythonSite, code: Code) -> Iterator[Idea]:
    left, operator, right = code["left"], code["operator"], code["right"]
    is_sequence = site.scope.kinds(code) & (kinds.TEXT | kinds.SEQUENCE)
    textual = is_sequence and operator.text in ("+", "*", "%")
    for rule, other in rules.other_operators(operator.text):
        yield site.replace(rule, operator, other, factor("operators:of_text", bool(textual)))
    if operator.text in ("-", "/", "//", "**", "<<", ">>", "%") and not textual:
        yield _swap(site, "operators.swap_operands", code, left, right)
    elif operator.text in ("and", "or", "|") or (textual and operator.text == "+"):
        yield _swap(site, "operators.swap_order", code, left, right)
    if operator.text == "/":
        yield site.replace("operators.round_up", code, f"math.ceil({code.text})", needs="math")
    if operator.text == "//":
        exact = code.with_part(operator, "/")
        yield site.replace("operators.round_up", code, f"math.ceil({exact})", needs="math")
        yield site.replace("operators.round", code, f"round({exact})")
        yield site.replace("operators.round", code, f"int({exact})")
    for inner, outer in ((left, right), (right, left)):
        yield site.replace("operators.drop_operand", code, grammar.bare(outer).text)
        for rule, text in rules.regrouped(code, inner, grammar.level):
            yield site.replace(rule, code, text)


def _swap(site: PythonSite, rule: str, code: Code, one: Code, other: Code) -> Idea:
    between = site.module.between(one.end, other.start)
    first = grammar.tight(other.text, grammar.needed_level(one))
    last = grammar.tight(one.text, grammar.needed_level(other))
    return site.replace(rule, code, first + between + last)
