"""A wrong comparison."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite

_OTHERS = {
    "<": {"<=": 0.12, ">": 0.04, ">=": 0.025, "!=": 0.003, "==": 0.004},
    "<=": {"<": 0.12, ">=": 0.04, ">": 0.025, "==": 0.006, "!=": 0.002},
    ">": {">=": 0.12, "<": 0.04, "<=": 0.025, "!=": 0.005, "==": 0.004},
    ">=": {">": 0.12, "<=": 0.04, "<": 0.025, "==": 0.006, "!=": 0.002},
    "==": {"!=": 0.08, ">=": 0.012, "<=": 0.012, ">": 0.004, "<": 0.004},
    "!=": {"==": 0.09, ">": 0.008, "<": 0.008},
}


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in filter(grammar.is_comparison, site.nodes("binary_expression")):
        operator = grammar.operator(code)
        sign, sides = operator.text, (code["left"], code["right"])
        is_equality = sign in grammar.EQUALITIES
        is_usual = re.fullmatch(site.dialect.boilerplate, code.text)
        ordered = min(
            1.0 if site.types.kind(s) == "character" else site.types.numeric(s) for s in sides
        )
        for other, weight in _OTHERS[sign[:2]].items():
            if other in grammar.EQUALITIES:
                spelled = other + (sign if is_equality else site.dialect.equal)[2:]
                yield site.replace(operator, spelled, weight * (0.2 if is_usual else 1.0))
            elif not _is_same_or_fixed(code, other):
                yield site.replace(operator, other, weight * (ordered if is_equality else 1))


def _is_same_or_fixed(code: Code, other: str) -> bool:
    """A length is never below 0, so some comparisons say nothing new, or nothing at all."""
    is_length = grammar.LENGTH.search(code["left"].text) and code["right"].text == "0"
    if not is_length or code["left"].type == "binary_expression":
        return False
    return other in ("<", ">=") or grammar.operator(code).text in grammar.EQUALITIES
