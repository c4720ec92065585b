"""The slips that only Rust has."""

from collections.abc import Iterator
from itertools import pairwise

from regreen_experts.languages.shared.edits import Idea
from regreen_experts.languages.shared.edits.curly.families.operators import OTHERS
from regreen_experts.languages.shared.edits.curly.site import CurlySite

_TURNED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
_IN_MACROS = OTHERS | {sign: {other: 0.08} for sign, other in _TURNED.items()}


def comparisons(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("range_expression"):
        dots = next(child for child in code.children if child.type.startswith(".."))
        if dots.end < code.end:
            yield site.replace(dots, ".." if dots.text == "..=" else "..=", 0.12)


def operators(site: CurlySite) -> Iterator[Idea]:
    """A macro's arguments are only tokens, so the shared rules find no operators there."""
    for code in site.nodes("token_tree"):
        for before, sign in pairwise(code.children):
            if before.named and site.module.between(before.end, sign.start) == " ":
                for other, weight in _IN_MACROS.get(sign.type, {}).items():
                    yield site.replace(sign, other, weight)


RULES = {"comparisons": comparisons, "operators": operators}
