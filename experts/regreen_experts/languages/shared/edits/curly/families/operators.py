"""A wrong operator, operand order or grouping, or a negation too many or too few."""

import re
from collections.abc import Callable, Iterator

from regreen_experts.languages.shared.edits import Code, Idea, rules
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite

OTHERS = {
    "+": {"-": 0.07, "*": 0.015, "/": 0.003},
    "-": {"+": 0.08, "*": 0.008, "/": 0.005, "%": 0.002},
    "*": {"/": 0.04, "+": 0.03, "-": 0.008, "%": 0.002},
    "/": {"*": 0.05, "%": 0.015, "-": 0.006, "+": 0.005},
    "%": {"/": 0.04, "*": 0.005, "-": 0.002, "+": 0.002},
    "**": {"*": 0.05},
    "&": {"|": 0.07, "^": 0.015},
    "|": {"&": 0.07, "^": 0.015},
    "^": {"|": 0.04, "&": 0.03},
    "<<": {">>": 0.07},
    ">>": {"<<": 0.07},
    ">>>": {">>": 0.03},
    "&&": {"||": 0.08},
    "||": {"&&": 0.08},
}


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        if not grammar.is_comparison(code):
            yield from _binary(site, code)
    for code in site.nodes(*grammar.ASSIGNMENTS):
        yield from _assignment(site, code)
    for code in site.nodes(*grammar.UPDATES):
        sign = grammar.operator(code)
        # A loop that ran the wrong way would never have got past its first use.
        in_header = code.parent.type in ("for_statement", "for_clause")
        yield site.replace(sign, "--" if sign.text == "++" else "++", 0.02 if in_header else 0.07)
        if grammar.is_value(code) and code.type == "update_expression" and not in_header:
            name = code.first.text
            moved = name + sign.text if sign.start == code.start else sign.text + name
            yield site.replace(code, moved, 0.06)
    for code in site.nodes("unary_expression"):
        if code.text[0] in "!-":
            yield site.replace(code, grammar.bare(code.last).text, 0.06)
    yield from _negations(site)


def _negations(site: CurlySite) -> Iterator[Idea]:
    """A comparison is negated by its operator: a second spelling would count as a rival."""
    for code in site.values:
        if code.type == "binary_expression" or grammar.is_negation(code.parent):
            continue
        if grammar.is_receiver(code):
            continue
        if grammar.is_tested(code):
            is_choice = not site.dialect.typed and not grammar.decides(code)
            yield site.replace(code, f"!{code.text}", 0.004 if is_choice else 0.06)
        elif site.types.kind(code) == "bool":
            yield site.replace(code, f"!{code.text}", 0.03)
        elif code.parent.type not in ("binary_expression", "unary_expression", "index"):
            is_signed = not re.match("u|byte", site.types.of(code))
            is_number = site.types.numeric(code) == 1 and is_signed
            yield site.replace(code, f"-{code.text}", 0.002 * is_number)
    for code in site.nodes("parenthesized_expression", "instanceof_expression"):
        inner = grammar.bare(code)
        is_whole = code.role != "condition" and not grammar.is_negation(code.parent)
        if grammar.is_tested(code) and is_whole and not grammar.is_comparison(inner):
            yield site.replace(code, f"!({inner.text})", 0.02 * ("(" not in code.parent.text[:1]))


def _binary(site: CurlySite, code: Code) -> Iterator[Idea]:
    left, operator, right = code["left"], grammar.operator(code), code["right"]
    sign, is_text = operator.text, site.types.kind(code) == "text"
    is_logical = sign in (*grammar.LOGICAL, "??")
    for other, weight in OTHERS.get(sign, {}).items():
        is_idle = (other in "*/%" and right.text == "1") or (other in "/%" and right.text == "0")
        is_uneven = other == "%" and site.dialect.strict and site.types.kind(code) == "float"
        if not (is_idle or is_uneven or (is_text and not is_logical)):
            yield site.replace(operator, other, weight * (5 if _is_absurd(code) else 1))
    if sign in ("-", "/", "%", "**", "<<", ">>") or (sign == "+" and is_text):
        odd = 0.15 if right.type == "number" else 1
        needed = grammar.level(code) + 1
        swapped = f"{grammar.tight(right.text, needed)} {sign} {grammar.tight(left.text, needed)}"
        yield site.replace(code, swapped, (0.012 if is_text else 0.035) * odd)
    for inner, outer in ((left, right), (right, left)):
        # Dropping a `+ 1` is the off-by-one family's.
        if inner.text != "1" and outer.type not in grammar.LITERALS:
            yield site.replace(code, grammar.bare(outer).text, 0.008)
        if _may_regroup(site, code, inner):
            yield from regrouped(site, code, inner, grammar.level, 0.035)


def _is_absurd(code: Code) -> bool:
    """As `a != 1 || a != 2` always holds, and `a < 0 && a > 9` never does."""
    sides = [grammar.bare(code[role]) for role in ("left", "right")]
    if not all(map(grammar.is_comparison, sides)) or len({s["left"].text for s in sides}) > 1:
        return False
    signs = [grammar.operator(side).text[0] for side in sides]
    is_and = grammar.operator(code).text == "&&"
    if signs[0] == signs[1]:
        return signs[0] == ("=" if is_and else "!")
    limits = {sign: side["right"].text for sign, side in zip(signs, sides, strict=True)}
    if limits.keys() != {"<", ">"} or not all(map(str.isdecimal, limits.values())):
        return False
    return (int(limits["<"]) <= int(limits[">"])) == is_and


def _may_regroup(site: CurlySite, code: Code, inner: Code) -> bool:
    if inner.type == "parenthesized_expression":
        is_needed = grammar.level(inner.first) <= grammar.level(code)
        return is_needed and not re.search(r"\?\?|\*\*", code.text)
    is_same_kind = (grammar.level(inner) <= 3) == (grammar.level(code) <= 3)
    return is_same_kind and not grammar.is_comparison(inner) and site.types.kind(code) != "text"


def _assignment(site: CurlySite, code: Code) -> Iterator[Idea]:
    sign, target = grammar.operator(code), grammar.bare(code["left"])
    is_text = "text" in (site.types.kind(target), site.types.kind(code["right"]))
    sides = [site.types.numeric(target), site.types.numeric(code["right"])]
    numeric = max(sides) if all(sides) else 0.0
    if sign.text != "=":
        yield from reassigned(site, sign, 0.02, {} if is_text else OTHERS)
    elif grammar.is_tested(code):
        yield site.replace(sign, site.dialect.equal, 0.5)
    elif target.type in ("identifier", "member", "index"):
        is_fresh = not re.search(rf"(?<![\w.]){re.escape(target.text)}(?!\w)", code["right"].text)
        weight = (0.1 if code.inside(*grammar.LOOPS) else 0.04) * (1 if is_fresh else 0.05)
        yield site.replace(sign, "+=", weight * (0.7 if is_text else numeric))
        yield site.replace(sign, "-=", weight * numeric / 6)
        yield site.replace(sign, "*=", weight * numeric / 12)


def reassigned(
    site: CurlySite, sign: Code, plain: float, others: rules.Operators
) -> Iterator[Idea]:
    """`=` with the weight `plain`, or another operator, in place of `+=` and its like."""
    yield site.replace(sign, "=", plain)
    for other, weight in others.get(sign.text[:-1], {}).items():
        yield site.replace(sign, other + "=", weight)


def regrouped(
    site: CurlySite, code: Code, inner: Code, level: Callable[[Code], int], tighter: float
) -> Iterator[Idea]:
    """Parentheses too many around an operand, or missing across it, as in `a + b * c`."""
    if inner.type == "parenthesized_expression" and inner.first.type == code.type:
        yield site.replace(code, code.with_part(inner, inner.first.text), 0.008)
    elif inner.type == code.type:
        a, own, b = (inner[role].text for role in ("left", "operator", "right"))
        if inner.role == "left":
            text = f"{a} {own} ({b} {code['operator'].text} {code['right'].text})"
        else:
            text = f"({code['left'].text} {code['operator'].text} {a}) {own} {b}"
        if level(inner) > level(code):
            yield site.replace(code, text, tighter)
        elif own in ("-", "/", "//", "%"):
            yield site.replace(code, text, 0.015)
