"""A count, an index or a bound that is one too large or too small."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.languages.shared.edits.rules import is_offset

_NONE = "", 0.0
_TAKES_INDEX = re.compile(
    r"slice|sub(str(ing)?|List)|splice|get|at|charAt|remove|take|skip|limit|range|repeat|Repeat|make"
    r"|min|max|nth|split_at|[tT]runcate|copyOf\w*|Array"
)


def mutations(site: CurlySite) -> Iterator[Idea]:
    boost = factor("off_by_one:as_result", site.clues.is_off_by_one)
    for code in site.nodes("binary_expression"):
        if is_offset(code) and not _flips(code, -1 if "+" in code["operator"].text else 1):
            yield site.replace("off_by_one.drop", code, grammar.bare(code["left"]).text, boost)
    for code in site.values:
        if is_offset(code) or is_offset(code.parent) or grammar.is_receiver(code):
            continue
        rule, fit = _rule(site, code)
        is_length = re.search(r"\b([lL]en|length|size|count)\b", code.text) is not None
        for step, fact in ((-1, "off_by_one:below_length"), (1, "off_by_one:above_length")):
            if rule and not _flips(code, step):
                text = f"{grammar.tight(code.text, 6)} {'+' if step > 0 else '-'} 1"
                yield site.replace(rule, code, text, fit * boost * factor(fact, is_length))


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


def _rule(site: CurlySite, code: Code) -> tuple[str, float]:
    """The rule that shifts a value in such a place, if there is one, and its fit."""
    parent, kind = code.parent, site.types.kind(code)
    if kind not in ("number", ""):
        return _NONE
    if parent.type == "index" and _is_past_the_end(parent.first.text, code.text):
        return _NONE if grammar.is_target(parent) else ("off_by_one.past_the_end", 1)
    if parent.type in ("index", "slice_expression", "range_expression"):
        if parent.type != "range_expression" and parent.first is code:
            return _NONE
        shifted = rf"(?<![\w.]){re.escape(code.text)} [-+] 1\b"
        if re.search(shifted, grammar.function_of(code).text):
            return "off_by_one.as_elsewhere", 1
        return "off_by_one.bound", factor(
            "off_by_one:maybe_key", not kind and parent.type == "index"
        )
    sure = factor("off_by_one:unknown_type", not kind)
    if parent.role == "arguments":
        # A slice up to the length says nothing that leaving its end out would not.
        if _is_past_the_end(grammar.receiver(parent.parent).text, code.text):
            return "off_by_one.whole_slice", 1
        takes_index = _TAKES_INDEX.fullmatch(grammar.name_of(parent.parent).text)
        return "off_by_one.index_argument" if takes_index else "off_by_one.operand", sure
    if parent.type == "binary_expression":
        is_inner = parent["operator"].text in ("+", "-", *grammar.LOGICAL, "??")
        if is_inner or any(site.types.numeric(side) == 0 for side in parent.parts):
            return _NONE
        if not grammar.is_comparison(parent):
            return "off_by_one.operand", sure
        is_whole = code.role != "left" and parent["left"].type != "number"
    else:
        is_part = parent.type in ("unary_expression", "reference_expression", "spread_element")
        is_whole = not is_part and not grammar.is_tested(code)
    return ("off_by_one.result", sure) if is_whole else _NONE
