"""A count, an index or a bound that is one too large or too small."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.site import Site
from regreen_experts.languages.shared.mutation import Mutation

_TAKES_INDEX = re.compile(
    r"slice|sub(str(ing)?|List)|splice|get|at|charAt|remove|take|skip|limit|range|repeat|Repeat|make"
    r"|min|max|nth|split_at|[tT]runcate|copyOf\w*|Array"
)


def mutations(site: Site) -> Iterator[Mutation]:
    boost = 2.0 if site.clues.is_off_by_one else 1.0
    for code in site.nodes("binary_expression"):
        if _is_shifted(code) and not _flips(code, -1 if "+" in _sign(code) else 1):
            yield site.replace(code, grammar.bare(code["left"]).text, 0.05 * boost)
    for code in site.values:
        if _is_shifted(code) or _is_shifted(code.parent) or grammar.receiver(code.parent) is code:
            continue
        weight = _weight(site, code) * boost
        is_length = re.search(r"\b([lL]en|length|size|count)\b", code.text) is not None
        for step, lean in ((-1, 2.0 if is_length else 1.0), (1, 0.3 if is_length else 1.0)):
            if weight and not _flips(code, step):
                text = f"{grammar.tight(code.text, 6)} {'+' if step > 0 else '-'} 1"
                yield site.replace(code, text, weight * lean)


def _sign(code: Code) -> str:
    return grammar.operator(code).text if code.type == "binary_expression" else ""


def _is_shifted(code: Code) -> bool:
    return _sign(code) in ("+", "-") and code["right"].text == "1"


def _flips(code: Code, step: int) -> bool:
    """Whether it is only another way to write `<=` for `<`, which is tried as that."""
    parent = code.parent
    if parent.type == "range_expression" and parent.end == code.end:
        return ("..=" in parent.text) == (step < 0)
    if _sign(parent) not in grammar.ORDERS or _is_shifted(code):
        return False
    return (_sign(parent) in ("<", ">=")) == ((step > 0) == (code.role == "right"))


def _is_past_the_end(items: str, index: str) -> bool:
    return index in (f"{items}.length", f"{items}.len()", f"len({items})")


def _weight(site: Site, code: Code) -> float:
    parent, kind = code.parent, site.types.kind(code)
    if kind not in ("number", ""):
        return 0.0
    if parent.type in grammar.INDEXES and _is_past_the_end(parent.first.text, code.text):
        return 0.0 if grammar.is_target(parent) else 0.2
    if parent.type in (*grammar.INDEXES, "slice_expression", "range_expression"):
        if parent.type == "range_expression" or parent.first is not code:
            shifted = rf"(?<![\w.]){re.escape(code.text)} [-+] 1\b"
            if re.search(shifted, grammar.function_of(code).text):
                return 0.035
            return 0.025 if kind or parent.type not in grammar.INDEXES else 0.008
        return 0.0
    sure = 1.0 if kind else 0.15
    if parent.role == "arguments":
        # A slice up to the length says nothing that leaving its end out would not.
        if _is_past_the_end(grammar.receiver(parent.parent).text, code.text):
            return 0.06
        return sure * (
            0.02 if _TAKES_INDEX.fullmatch(grammar.name_of(parent.parent).text) else 0.006
        )
    if parent.type == "binary_expression":
        is_inner = _sign(parent) in ("+", "-", *grammar.LOGICAL, "??")
        is_inner = is_inner or any(site.types.numeric(side) == 0 for side in parent.parts)
        other = parent["left"] if code.role == "right" else parent["right"]
        is_level = grammar.is_comparison(parent) and (
            code.role == "left" or other.type in grammar.NUMBERS
        )
        return (
            0.0
            if is_inner or is_level
            else sure * (0.012 if grammar.is_comparison(parent) else 0.006)
        )
    is_whole = parent.type not in ("unary_expression", "reference_expression", "spread_element")
    return sure * 0.012 * (is_whole and not grammar.is_tested(code))
