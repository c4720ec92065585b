"""A wrong comparison."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, rules
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor

_OTHERS = {
    "comparisons.boundary": "< <=, <= <, > >=, >= >",
    "comparisons.mirror": "< >, <= >=, > <, >= <=",
    "comparisons.reverse": "< >=, <= >, > <=, >= <",
    "comparisons.negate": "== !=, != ==",
    "comparisons.at_least": "== >=, == <=, != >, != <",
    "comparisons.other": "< !=, < ==, <= ==, <= !=, > !=, > ==, >= ==, >= !=, == >, == <",
}
"""By rule, pairs of an operator and the one that may have been meant."""


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in filter(grammar.is_comparison, site.nodes("binary_expression")):
        operator = grammar.operator(code)
        sign, sides = operator.text, (code["left"], code["right"])
        is_equality = sign in grammar.EQUALITIES
        is_usual = re.fullmatch(site.dialect.boilerplate, code.text)
        ordered = min(
            1.0 if site.types.kind(s) == "character" else site.types.numeric(s) for s in sides
        )
        for rule, other in rules.paired_with(sign[:2], _OTHERS):
            if other in grammar.EQUALITIES:
                spelled = other + (sign if is_equality else site.dialect.equal)[2:]
                yield site.replace(
                    rule, operator, spelled, factor("comparisons:boilerplate", bool(is_usual))
                )
            elif not _is_same_or_fixed(code, other):
                yield site.replace(rule, operator, other, ordered if is_equality else 1)


def _is_same_or_fixed(code: Code, other: str) -> bool:
    """A length is never below 0, so some comparisons say nothing new, or nothing at all."""
    is_length = grammar.LENGTH.search(code["left"].text) and code["right"].text == "0"
    if not is_length or code["left"].type == "binary_expression":
        return False
    return other in ("<", ">=") or grammar.operator(code).text in grammar.EQUALITIES
