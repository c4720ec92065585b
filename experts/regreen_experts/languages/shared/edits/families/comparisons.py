"""A wrong comparison."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.site import Site
from regreen_experts.languages.shared.mutation import Mutation

_OTHERS = {
    "<": {"<=": 0.12, ">": 0.04, ">=": 0.025, "!=": 0.003, "==": 0.004},
    "<=": {"<": 0.12, ">=": 0.04, ">": 0.025, "==": 0.006, "!=": 0.002},
    ">": {">=": 0.12, "<": 0.04, "<=": 0.025, "!=": 0.005, "==": 0.004},
    ">=": {">": 0.12, "<=": 0.04, "<": 0.025, "==": 0.006, "!=": 0.002},
    "==": {"!=": 0.08, ">=": 0.012, "<=": 0.012, ">": 0.004, "<": 0.004},
    "!=": {"==": 0.09, ">": 0.008, "<": 0.008},
}


def mutations(site: Site) -> Iterator[Mutation]:
    for code in filter(grammar.is_comparison, site.nodes("binary_expression")):
        operator = grammar.operator(code)
        sign, sides = operator.text, (code["left"], code["right"])
        is_equality = sign in grammar.EQUALITIES
        ordered = min(
            1.0 if site.types.kind(s) == "character" else site.types.numeric(s) for s in sides
        )
        for other, weight in _OTHERS[sign[:2]].items():
            if other in grammar.EQUALITIES:
                spelled = other + (sign if is_equality else site.dialect.equal)[2:]
                yield site.replace(operator, spelled, weight * _unchecked_error(code))
            elif not _is_same_or_fixed(code, other):
                yield site.replace(operator, other, weight * (ordered if is_equality else 1))
        if is_equality:
            yield from _identity(site, code)
    for code in site.nodes("range_expression"):
        dots = next(child for child in code.children if child.type.startswith(".."))
        if dots.end < code.end:
            yield site.replace(dots, ".." if dots.text == "..=" else "..=", 0.12)
    if site.module.family == "javascript":
        yield from _truth(site)


def _unchecked_error(code: Code) -> float:
    """Go's `err != nil` is everywhere, and is seldom the slip."""
    return 0.2 if re.fullmatch(r"err\w* != nil", code.text) else 1.0


def _is_same_or_fixed(code: Code, other: str) -> bool:
    """A length is never below 0, so some comparisons say nothing new, or nothing at all."""
    is_length = re.search(r"\b(len|length|size)\b", code["left"].text) and code["right"].text == "0"
    if not is_length or code["left"].type == "binary_expression":
        return False
    return other in ("<", ">=") or grammar.operator(code).text in grammar.EQUALITIES


def _identity(site: Site, code: Code) -> Iterator[Mutation]:
    left, operator, right = code["left"], grammar.operator(code), code["right"]
    kinds, negation = {site.types.kind(left), site.types.kind(right)}, "!" * ("!" in operator.text)
    is_null = right.type in grammar.NULLS
    if site.module.family == "javascript":
        is_loose = len(operator.text) == 2
        weight = 0.05 if is_loose or is_null else 0.002
        yield site.replace(operator, operator.text + "=" if is_loose else operator.text[:2], weight)
    elif site.module.family == "java" and not is_null:
        is_boxed = any(site.types.of(side)[:1].isupper() for side in (left, right))
        if is_boxed or kinds <= {"text", ""}:
            weight = 0.4 if "text" in kinds else 0.1 if is_boxed else 0.02
            first, last = (right, left) if right.type in grammar.STRINGS else (left, right)
            is_primitive = re.fullmatch(r"[a-z]+|#(?!text).*", site.types.of(first))
            call = f"{negation}{grammar.tight(first.text)}.equals({last.text})"
            yield site.replace(code, call, weight * (not is_primitive))
    elif site.module.family == "go" and "text" in kinds and right.text != '""':
        yield site.replace(code, f"{negation}strings.EqualFold({left.text}, {right.text})", 0.01)


def _truth(site: Site) -> Iterator[Mutation]:
    """Truth is tested where only null and undefined, or -1, were meant."""
    for code in site.values:
        if re.search("[iI]ndex", grammar.name_of(code).text) and code.type in grammar.CALLS:
            yield site.replace(code, f"{code.text} !== -1", 0.3 * grammar.is_tested(code))
        elif site.types.kind(code) != "bool" and code.type not in (
            *grammar.CALLS,
            "binary_expression",
        ):
            if grammar.is_negation(code.parent):
                yield site.replace(code.parent, f"{code.text} == null", 0.02)
            elif grammar.is_tested(code) and grammar.operator(code.parent).text != "||":
                yield site.replace(code, f"{code.text} != null", 0.015)
                if site.types.kind(code) == "sequence":
                    yield site.replace(code, f"{code.text}.length > 0", 0.08)
