"""Finds the assertions in a file, and wraps them so that the probe sees what they compare."""

import re
from collections.abc import Iterator, Sequence

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.comparison import Relation
from regreen_experts.languages.shared.code import NOTHING, Code
from regreen_experts.languages.shared.expectations.interface import Assertions, Site
from regreen_experts.languages.shared.expectations.origins import Origins

_EQUAL = re.compile(
    r"assert(List|Dict|Tuple|Set|Sequence|MultiLine)?Equals?|assertIs|assert(_array)?_equal"
)
_ROUGHLY_EQUAL = re.compile(r"assert(Almost|Count)Equal|assert_(allclose|(array_)?almost_equal)")
_MOCK = re.compile(r"assert_((called|awaited)(_once)?_with|any_(call|await))")
_CATCHING = re.compile(r"raises|warns|assert(Raises|Warns)(Regex)?")
_SNAPSHOT = re.compile(r"snapshot(_json)?($|[(.])")
_BOUNDS = re.compile(r"assert(Not|IsNot|Less|Greater)")
_PARTS: dict[str, tuple[Relation, int]] = {
    "assertIn": ("contains", 0),
    "assertRegex": ("matches", 1),
    "assertStartsWith": ("starts", 1),
    "assertEndsWith": ("ends", 1),
    "assertIsInstance": ("instance", 1),
    "isinstance": ("instance", 1),
    **dict.fromkeys(("re.search", "re.match", "re.fullmatch"), ("matches", 0)),
}
"""With the position of the expected value, of two."""
_AFFIXES: dict[str, Relation] = {"startswith": "starts", "endswith": "ends"}
_LITERALS = ("integer", "float", "string", "none", "true", "false")


def called_name(call: Code) -> str:
    return call["function"].text.rpartition(".")[2] if call.type == "call" else ""


def positional(call: Code) -> list[Code]:
    given = call["arguments"].parts if call["arguments"].type == "argument_list" else []
    plain = [part for part in given if part.type not in ("keyword_argument", "dictionary_splat")]
    return [] if any(part.type == "list_splat" for part in plain) else plain


def named(call: Code, name: str) -> Code:
    return next((p["value"] for p in call["arguments"].parts if p["name"].text == name), NOTHING)


def operator_of(comparison: Code) -> str:
    return " ".join(" ".join(c.text.split()) for c in comparison.children if c.role == "operators")


def guarded_block(call: Code) -> Code:
    """The body of the `with` whose only item it is."""
    clause = call.inside("with_clause")
    return clause.parent["body"] if len(clause.parts) == 1 else NOTHING


def guarded_call(call: Code) -> Code:
    """The call that is all that `pytest.raises` or its like guards."""
    block = guarded_block(call)
    inner = block.first
    is_single = len(block.parts) == 1 and inner.type in ("call", "await")
    is_error = "raises" in called_name(call).lower()
    return inner if is_single and is_error and "assert" not in inner.text else NOTHING


def sites_in(assertions: Assertions, root: Code) -> Iterator[Site]:
    for code in root.find("assert_statement", "call"):
        if code.type == "call":
            yield from _calls(assertions, code)
        else:
            yield from _conditions(assertions, code.first)


def _conditions(assertions: Assertions, code: Code) -> Iterator[Site]:
    operator = operator_of(code)
    if code.type == "parenthesized_expression" and code.first.type != "named_expression":
        yield from _conditions(assertions, code.first)
    elif code.type == "boolean_operator" and code["operator"].text == "and":
        yield from _conditions(assertions, code["left"])
        yield from _conditions(assertions, code["right"])
    elif operator == "==" and any(_SNAPSHOT.match(side.text) for side in code.parts):
        yield Site(code, "other", code, form="snapshot")
    elif operator in ("==", "is"):
        yield Site(code, "equal", *Origins(assertions).sides(code.first, code.last))
    elif operator == "in" and not assertions.is_literal(code.last):
        yield Site(code, "contains", code.last, code.first)
    elif operator == "not in":
        yield Site(code, "truth", code, form="not in")
    elif operator or code.type == "boolean_operator":
        yield Site(code, "other", code, form=_with_literals(operator or "or", code))
    elif called_name(code) in _AFFIXES and len(positional(code)) == 1:
        yield Site(code, _AFFIXES[called_name(code)], code["function"].first, positional(code)[0])
    else:
        truth = Site(code, "truth", code["argument"] if code.type == "not_operator" else code)
        yield _part(code, code["function"].text) or truth


def _part(call: Code, name: str) -> Site | None:
    if name not in _PARTS or len(given := positional(call)) < 2:
        return None
    relation, at = _PARTS[name]
    return Site(call, relation, given[1 - at], given[at], name if name.startswith("re.") else "")


def _calls(assertions: Assertions, call: Code) -> Iterator[Site]:
    name, given = called_name(call), positional(call)
    if _CATCHING.fullmatch(name) and given:
        yield Site(call, "instance", NOTHING, given[0], "catches")
        pattern = given[1] if name.endswith("Regex") and given[1:] else named(call, "match")
        if pattern:
            yield Site(call, "matches", NOTHING, pattern, "catches")
    elif name == "match" and len(given) == 1 and _is_caught(call["function"]["object"]):
        yield Site(call, "matches", NOTHING, given[0], "caught")
    elif not name.lstrip("_").startswith("assert"):
        return
    elif _MOCK.fullmatch(name):
        yield Site(call, "equal", call["function"], call["arguments"], name)
    elif (_EQUAL.fullmatch(name) or _ROUGHLY_EQUAL.fullmatch(name)) and len(given) > 1:
        tolerance = "" if _EQUAL.fullmatch(name) else " ".join([name, *(g.text for g in given[2:])])
        yield Site(call, "equal", *Origins(assertions).sides(*given[:2]), tolerance)
    elif name in ("assertTrue", "assertFalse", "assertIsNone") and given:
        yield Site(call, "equal" if name == "assertIsNone" else "truth", given[0])
    else:
        form = _with_literals(name, call["arguments"]) if _BOUNDS.match(name) else name
        yield _part(call, name) or Site(call, "other", call, form=form)


def _is_caught(name: Code) -> bool:
    """Whether it is what `pytest.raises` gave."""
    targets = name.inside("function_definition").find("as_pattern")
    return any(own.last.text == name.text and called_name(own.first) == "raises" for own in targets)


def _with_literals(form: str, code: Code) -> str:
    """A bound is as strict only while it stays what it is."""
    sides = [part.first if part.type == "unary_operator" else part for part in code.parts]
    return " ".join([form, *(side.text for side in sides if side.type in _LITERALS)])


def wrapping(file: str, sites: Sequence[Site]) -> Iterator[Edit]:
    """Only insertions within lines, so that a failure's lines stay right."""
    for number, site in enumerate(sites):
        if site.relation == "other" or _may_be_meant_to_fail(site.code):
            continue
        own, code = f" _regreen_({number})", site.code
        name = called_name(code)
        sides = [(site.actual, f"{own}.actual(", ")"), (site.expected, f"{own}.expected(", ")")]
        if site.form == "catches":
            outer = (code["function"], f"{own}.catches(", f", {1 + name.endswith('Regex')})")
            inner = (guarded_call(code), f"{own}.returned(", ")")
            spans = [outer, *sides, inner] if site.relation == "instance" else sides
        elif site.form == "caught":
            spans = [(code["function"], f"{own}.matching(", ")")]
        elif _MOCK.fullmatch(name):
            spans = [(code["function"], f"{own}.mock(", ")")]
        elif name.startswith("assert") and not code.inside("assert_statement"):
            spans = [(code["function"], f"{own}.method({site.relation!r}, ", ")"), *sides]
        else:
            spans = [(code, f"{own}.holds({site.relation!r}, ", ")"), *sides]
        spans = [span for span in spans if span[0]]
        for part, opening, _ in spans:
            # Only `assert(...)` lacks a space before it, and a statement must keep its margin.
            space = " " * (part.start == part.inside("assert_statement").start + len("assert"))
            yield Edit(file, part.start, part.start, space + opening.lstrip())
        yield from (Edit(file, part.end, part.end, closing) for part, _, closing in spans[::-1])


def _may_be_meant_to_fail(code: Code) -> bool:
    for around in code.ancestors():
        is_guard = around.type in ("try_statement", "with_statement")
        heads = (p for p in around.parts if is_guard and p.type in ("with_clause", "except_clause"))
        if any("AssertionError" in head.text and not head.holds(code) for head in heads):
            return True
    return False
