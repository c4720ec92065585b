"""The slips that only JavaScript has, such as a missing `await`, `in` for `of` or `==`."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Idea
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite

_AWAITED = re.compile(r"fetch|json|text|all|allSettled|race|readFile|sleep|delay|then|\w+Async")
_ASYNC = re.compile(r"((static|public|private|protected) )?async")
_CONSTANT_SET = "Assignment to constant|because it is a const"


def comparisons(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        sign = grammar.operator(code)
        if sign.text in grammar.EQUALITIES:
            is_loose = len(sign.text) == 2
            weight = 0.05 if is_loose or code["right"].type == "null" else 0.002
            yield site.replace(sign, sign.text + "=" if is_loose else sign.text[:2], weight)
    # Truth is tested where only null and undefined, or -1, were meant.
    for code in site.values:
        if code.type in grammar.CALLS:
            if re.search("[iI]ndex", grammar.name_of(code).text):
                yield site.replace(code, f"{code.text} !== -1", 0.3 * grammar.is_tested(code))
        elif site.types.kind(code) != "bool" and code.type != "binary_expression":
            if grammar.is_negation(code.parent):
                yield site.replace(code.parent, f"{code.text} == null", 0.02)
            elif grammar.is_tested(code) and grammar.operator(code.parent).text != "||":
                yield site.replace(code, f"{code.text} != null", 0.015)
                if site.types.kind(code) == "sequence":
                    yield site.replace(code, f"{code.text}.length > 0", 0.08)


def operators(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        sign, near = grammar.operator(code), (code.parent, code["left"], code["right"])
        is_mixed = any(own.type == code.type and grammar.level(own) <= 3 for own in near)
        if sign.text in ("||", "??") and not is_mixed:
            is_test = grammar.decides(code) and code["right"].type not in grammar.LITERALS
            yield site.replace(
                sign, "??" if sign.text == "||" else "||", 0.005 if is_test else 0.08
            )
        is_rounded = "Math." in code.parent.parent.text[:6]
        if sign.text == "/" and site.types.kind(code) != "float" and not is_rounded:
            for name, weight in (("floor", 0.03), ("ceil", 0.015), ("round", 0.01)):
                yield site.replace(code, f"Math.{name}({code.text})", weight)


def constants(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("null"):
        yield site.replace(code, "null" if code.text != "null" else "undefined", 0.02)


def _awaits(site: CurlySite) -> Iterator[Idea]:
    is_hinted = site.clues.says(r"Promise|undefined|NaN|not a function|not iterable")
    for call in site.nodes("call_expression"):
        if call.parent.type == "await_expression" or not _ASYNC.match(
            grammar.function_of(call).text
        ):
            continue
        name, index = grammar.name_of(call), site.module.index
        heads = [index.text(symbol).partition("{")[0] for symbol in site.module.meant(name)]
        if heads:
            weight = 0.5 if re.search(r"\basync\b|Promise", heads[0]) else 0.01
        elif _AWAITED.fullmatch(name.text) or f"await {call['function'].text}(" in site.module.text:
            weight = 0.3
        else:
            weight = 0.0 if site.types.kind(call) else 0.05 if is_hinted else 0.02
        is_returned = call.parent.type == "return_statement" and not call.inside("try_statement")
        is_chained = grammar.name_of(call.parent).text in ("then", "catch", "finally")
        if not (is_returned or is_chained):
            yield site.replace(call, f"await {call.text}", weight)


def idioms(site: CurlySite) -> Iterator[Idea]:
    yield from _awaits(site)
    for loop in site.nodes("loop"):
        if word := loop["operator"]:
            yield site.replace(word, *(("of", 0.12) if word.text == "in" else ("in", 0.02)))
    for code in site.nodes("declaration"):
        word = code.children[0]
        if word.text == "var" and code.parent.type == "for_statement":
            yield site.replace(word, "let", 0.03)
        elif word.text == "const" and site.clues.says(_CONSTANT_SET):
            constant = re.escape(code.first["name"].text)
            assignment = re.search(
                rf"(?<![\w.])(?<!const ){constant} *([-+*/]?= |\+\+|--)", code.parent.text
            )
            yield site.replace(word, "let", 0.8 * bool(assignment))
    for code in site.nodes("member"):
        name, dot = code["property"], code.children[1]
        if name.text == "length" and re.match(r"Map|Set", site.types.of(code["object"])):
            yield site.replace(name, "size", 0.5)
        is_set = any(grammar.is_target(own) for own in (code, code.parent, code.parent.parent))
        if dot.text == "." and not is_set and site.clues.says(f"reading '{re.escape(name.text)}'"):
            yield site.replace(dot, "?.", 0.06 if site.raised(code) else 0.01)


RULES = {rule.__name__: rule for rule in (comparisons, operators, constants, idioms)}
"""Each joins the shared family of its name."""
