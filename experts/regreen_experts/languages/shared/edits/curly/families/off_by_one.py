"""A count, an index or a bound that is one too large or too small."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.rules import is_offset

_TAKES_INDEX = re.compile(
    r"slice|sub(str(ing)?|List)|splice|get|at|charAt|remove|take|skip|limit|range|repeat|Repeat|make"
    r"|min|max|nth|split_at|[tT]runcate|copyOf\w*|Array"
)


def mutations(site: CurlySite) -> Iterator[Idea]:
    boost = 2.0 if site.clues.is_off_by_one else 1.0
    for code in site.nodes("binary_expression"):
        if is_offset(code) and not _flips(code, -1 if "+" in code["operator"].text else 1):
            yield site.replace(code, grammar.bare(code["left"]).text, 0.05 * boost)
    for code in site.values:
        if is_offset(code) or is_offset(code.parent) or grammar.is_receiver(code):
            continue
        weight = _weight(site, code) * boost
        is_length = re.search(r"\b([lL]en|length|size|count)\b", code.text) is not None
        for step, lean in ((-1, 2.0 if is_length else 1.0), (1, 0.3 if is_length else 1.0)):
            if weight and not _flips(code, step):
                text = f"{grammar.tight(code.text, 6)} {'+' if step > 0 else '-'} 1"
                yield site.replace(code, text, weight * lean)


def _flips(code: Code, step: int) -> bool:
    """Whether it is only another way to write `<=` for `<`, which is tried as that."""
    parent = code.parent
    if parent.type == "range_expression" and parent.end == code.end:
        return ("..=" in parent.text) == (step < 0)
    if parent["operator"].text not in grammar.ORDERS or is_offset(code):
        return False
    return (parent["operator"].text in ("<", ">=")) == ((step > 0) == (code.role == "right"))


def _is_past_the_end(items: str, index: str) -> bool:
    return index in (f"{items}.length", f"{items}.len()", f"len({items})")


def _weight(site: CurlySite, code: Code) -> float:
    parent, kind = code.parent, site.types.kind(code)
    if kind not in ("number", ""):
        return 0.0
    if parent.type == "index" and _is_past_the_end(parent.first.text, code.text):
        return 0.0 if grammar.is_target(parent) else 0.2
    if parent.type in ("index", "slice_expression", "range_expression"):
        if parent.type == "range_expression" or parent.first is not code:
            shifted = rf"(?<![\w.]){re.escape(code.text)} [-+] 1\b"
            if re.search(shifted, grammar.function_of(code).text):
                return 0.035
            return 0.025 if kind or parent.type != "index" else 0.008
        return 0.0
    sure = 1.0 if kind else 0.15
    if parent.role == "arguments":
        # A slice up to the length says nothing that leaving its end out would not.
        if _is_past_the_end(grammar.receiver(parent.parent).text, code.text):
            return 0.06
        takes_index = _TAKES_INDEX.fullmatch(grammar.name_of(parent.parent).text)
        return sure * (0.02 if takes_index else 0.006)
    if parent.type == "binary_expression":
        is_inner = parent["operator"].text in ("+", "-", *grammar.LOGICAL, "??")
        is_inner = is_inner or any(site.types.numeric(side) == 0 for side in parent.parts)
        if is_inner or not grammar.is_comparison(parent):
            return 0.0 if is_inner else sure * 0.006
        return 0.0 if code.role == "left" or parent["left"].type == "number" else sure * 0.012
    is_whole = parent.type not in ("unary_expression", "reference_expression", "spread_element")
    return sure * 0.012 * (is_whole and not grammar.is_tested(code))
