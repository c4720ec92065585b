"""A wrong operator, operand order or grouping, or a negation too many or too few."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, rules
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor


def others(sign: str) -> Iterator[tuple[str, str]]:
    """The operators that may have been meant, each with its rule."""
    for rule, other in rules.other_operators(sign):
        # These languages have no operators for sets, and `//` starts a comment.
        if other not in ("//", "**") and (sign in "&|^") == (other in "&|^"):
            yield ("operators.counterpart" if sign + other == "/*" else rule), other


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
        fit = factor("operators:in_loop_header", in_header)
        yield site.replace("operators.other_way", sign, "--" if sign.text == "++" else "++", fit)
        if grammar.is_value(code) and code.type == "update_expression" and not in_header:
            name = code.first.text
            moved = name + sign.text if sign.start == code.start else sign.text + name
            yield site.replace("operators.step_first", code, moved)
    for code in site.nodes("unary_expression"):
        if code.text[0] in "!-":
            yield site.replace("operators.drop_sign", code, grammar.bare(code.last).text)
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
            yield site.replace(
                "operators.negate",
                code,
                f"!{code.text}",
                factor("operators:picks_value", is_choice),
            )
        elif site.types.kind(code) == "bool":
            yield site.replace("operators.negate_value", code, f"!{code.text}")
        elif code.parent.type not in ("binary_expression", "unary_expression", "index"):
            is_signed = not re.match("u|byte", site.types.of(code))
            is_number = site.types.numeric(code) == 1 and is_signed
            yield site.replace("operators.minus", code, f"-{code.text}", is_number)
    for code in site.nodes("parenthesized_expression", "instanceof_expression"):
        inner = grammar.bare(code)
        is_whole = code.role != "condition" and not grammar.is_negation(code.parent)
        if grammar.is_tested(code) and is_whole and not grammar.is_comparison(inner):
            yield site.replace(
                "operators.negate_group", code, f"!({inner.text})", "(" not in code.parent.text[:1]
            )


def _binary(site: CurlySite, code: Code) -> Iterator[Idea]:
    left, operator, right = code["left"], grammar.operator(code), code["right"]
    sign, is_text = operator.text, site.types.kind(code) == "text"
    is_logical = sign in (*grammar.LOGICAL, "??")
    for rule, other in others(sign):
        is_idle = (other in "*/%" and right.text == "1") or (other in "/%" and right.text == "0")
        is_uneven = other == "%" and site.dialect.strict and site.types.kind(code) == "float"
        if not (is_idle or is_uneven or (is_text and not is_logical)):
            yield site.replace(
                rule, operator, other, factor("operators:was_absurd", _is_absurd(code))
            )
    if sign in ("-", "/", "%", "**", "<<", ">>") or (sign == "+" and is_text):
        odd = factor("operators:number_first", right.type == "number")
        needed = grammar.level(code) + 1
        swapped = f"{grammar.tight(right.text, needed)} {sign} {grammar.tight(left.text, needed)}"
        yield site.replace(
            "operators.swap_order" if is_text else "operators.swap_operands", code, swapped, odd
        )
    for inner, outer in ((left, right), (right, left)):
        # Dropping a `+ 1` is the off-by-one family's.
        if inner.text != "1" and outer.type not in grammar.LITERALS:
            yield site.replace("operators.drop_operand", code, grammar.bare(outer).text)
        if _may_regroup(site, code, inner):
            for rule, text in rules.regrouped(code, inner, grammar.level):
                yield site.replace(rule, code, text)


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
        yield site.replace("operators.assign", sign, "=")
        for rule, other in () if is_text else others(sign.text[:-1]):
            yield site.replace(rule, sign, f"{other}=")
    elif grammar.is_tested(code):
        yield site.replace("operators.compare_for_assign", sign, site.dialect.equal)
    elif target.type in ("identifier", "member", "index"):
        is_fresh = not re.search(rf"(?<![\w.]){re.escape(target.text)}(?!\w)", code["right"].text)
        fit = factor("operators:in_loop", bool(code.inside(*grammar.LOOPS)))
        fit *= factor("operators:reads_itself", not is_fresh)
        yield site.replace("operators.accumulate", sign, "+=", fit * (1 if is_text else numeric))
        yield site.replace("operators.update", sign, "-=", fit * numeric)
        yield site.replace("operators.update", sign, "*=", fit * numeric)
