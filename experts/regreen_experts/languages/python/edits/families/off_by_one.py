"""A count, index or bound that is one too high or too low."""

import re
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, rules


def mutations(site: PythonSite) -> Iterator[Idea]:
    offsets = {code.text for code in site.root.find("binary_operator") if rules.is_offset(code)}
    for code in site.values:
        if _is_integer(code):
            yield from _literal(site, code)
        elif code.type == "binary_operator" and rules.is_offset(code):
            yield site.replace("off_by_one.drop", code, grammar.bare(code.first).text)
        elif code.type not in grammar.LITERALS and not rules.is_offset(code.parent):
            found = site.scope.kinds(code)
            rule = "off_by_one.result" if _is_result(code) else "off_by_one.operand"
            rule = "off_by_one.bound" if _is_bound(code) else rule
            fit = kinds.suits(found, kinds.INTEGER) if found or not _is_bound(code) else 1
            for sign in "+-":
                text = f"{grammar.tight(code.text, grammar.SUM)} {sign} 1"
                # The function may have it right in another place.
                if code.type != "identifier" and text in offsets:
                    yield site.replace("off_by_one.as_elsewhere", code, text)
                else:
                    yield site.replace(rule, code, text, fit)
    for code in site.nodes("slice"):
        start, colon, rest = code.text.partition(":")
        if not start:
            yield site.replace("off_by_one.slice_end", code.children[0], "1:")
        if not rest:
            yield site.replace("off_by_one.slice_end", code.children[-1], ":-1")
        if len(code.parts) == 1 and ":" not in rest:
            flipped = rest + colon + start
            edit = site.module.edit(code.start, code.end, flipped)
            summary = f"Slice with `[{flipped}]`, not `[{code.text}]`"
            yield site.mutation("off_by_one.slice_side", code, [edit], summary)
    for code in site.nodes("call"):
        given = grammar.arguments(code)
        if len(given) == 1 and grammar.callee(code) == "range":
            yield site.replace("off_by_one.from_one", code, f"range(1, {given[0].text})")
            yield site.replace("off_by_one.from_one", code, f"range(1, {given[0].text} + 1)")
        elif len(given) == 2 and grammar.callee(code) == "range":
            yield site.replace(
                "off_by_one.from_zero", code, f"range({given[1].text})", given[0].text == "1"
            )


def _is_integer(code: Code) -> bool:
    return re.fullmatch(r"-?(0|[1-9]\d*)", code.text) is not None and (
        code.parent.type != "unary_operator"
    )


def _is_bound(code: Code) -> bool:
    parent = code.parent
    return (
        parent.type == "slice"
        or code.role == "subscript"
        or grammar.callee(code) == "len"
        or (parent.type == "argument_list" and grammar.callee(parent.parent) in ("range", "islice"))
    )


def _is_result(code: Code) -> bool:
    holders = ("assignment", "return_statement", "comparison_operator")
    return code.parent.type in holders or code["operator"].text == "//"


def _literal(site: PythonSite, code: Code) -> Iterator[Idea]:
    value = int(code.text)
    fit = factor("off_by_one:large", abs(value) > 3)
    if code.parent.type == "comparison_operator" and code.parent["operators"].text[0] in "<>":
        # The same change reads better as `<=` for `<`.
        fit *= factor("off_by_one:compared")
    elif value and value % 10 == 0 and not _is_bound(code):
        # A round number was meant as it is.
        fit *= factor("off_by_one:round")
    for other in (value + 1, value - 1):
        if other == 0 and code.role == "right" and code.parent.type != "assignment":
            continue
        yield site.replace(
            "off_by_one.literal",
            code,
            str(other),
            fit * factor("off_by_one:below_zero", other < 0 <= value),
        )
