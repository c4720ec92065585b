"""A value that needs a call, an attribute or a default around it."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds, outcomes
from regreen_experts.languages.python.edits.conversions import applied, module_of
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, likeness, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        is_fixed = code.type in grammar.LITERALS and not code.find("interpolation")
        is_defined = site.module.globals.get(code.text, "constant") != "constant"
        if not (is_fixed or is_defined or code.text in ("self", "cls")):
            weight = 0.1 if site.raised(code) else 0.02 * _place(code)
            yield site.later(code, weight, partial(_wrapped, site, code))


def _wrapped(site: PythonSite, code: Code) -> Iterator[Idea]:
    found = site.scope.kinds(code)
    if found == {"bool"} and not grammar.is_path(code):
        return
    total = 0.07 * _place(code)
    around = grammar.callee(code.parent.parent) if code.parent.type == "argument_list" else ""

    def converted(template: str, weight: float) -> Iterator[Idea]:
        name = re.sub(r"\W*\(.*|^\W+", "", template)
        if name and name in (around, grammar.callee(code)):
            return
        text = applied(site.module.quoted(template), code.text)
        kin = f"{template}{sorted(found)}{code.type}"
        yield site.replace(code, text, weight, kin=kin, needs=module_of(template))

    yield from site.best_first(code, total, site.conversions.of(code), converted)
    if grammar.is_tested(code):
        return
    if code.type in ("identifier", "attribute", "call", "subscript"):
        yield from _defaulted(site, code, found)
        yield from _followed(site, code, found)
    if grammar.is_path(code) and code.role != "object" and code.parent.type != "subscript":
        yield site.later(code, 0.002, partial(_indexed, site, code, found))
    if kinds.suits(found, kinds.NUMBER) == 1 and code.parent.type != "binary_operator":
        yield site.later(code, 0.003, partial(_combined, site, code))


def _place(code: Code) -> float:
    if code.role == "object" or (code.parent.type, code.role) == ("subscript", "value"):
        return 0.4
    return 0.3 if grammar.is_tested(code) else 1.0


def _defaulted(site: PythonSite, code: Code, found: kinds.Kinds) -> Iterator[Idea]:
    missing = "NoneType" in found or (site.raised(code) and "NoneType" in site.clues.message)
    options = outcomes.defaults(site, code) | {"None": 0.1}
    if grammar.is_path(code):
        last = code.text.rpartition(".")[2]
        names = site.scope.names(code)
        options |= {n: 2 * likeness(last, n) for n in names if n != code.text}
    for default, weight in shares(0.05 if missing else 0.002, options):
        yield site.replace(code, f"{code.text} or {default}", weight)


def _followed(site: PythonSite, code: Code, found: kinds.Kinds) -> Iterator[Idea]:
    """An object where its attribute was meant, or a function that was not called."""
    if found & kinds.PLAIN:
        return
    if code.type != "call":
        last = code.text.rpartition(".")[2]
        function = last in kinds.METHODS or any(
            m["name"].text == last and m.parent.type == "block" for m in site.scope.methods
        )
        told = site.raised(code) and re.search(r"method|function", site.clues.message)
        yield site.replace(code, f"{code.text}()", 0.1 if function or told else 0.002)
    elif grammar.statement_of(code).inside("function_definition").text.startswith("async"):
        weight = 0.3 if "coroutine" in site.clues.message else 0.02
        yield site.replace(code, f"await {code.text}", weight * (code.parent.type != "await"))
    if grammar.is_path(code):
        options = dict.fromkeys(site.scope.attributes(code.text), 0.1)
        options |= dict.fromkeys(site.module.members.get(code.text.rpartition(".")[2], ()), 0.5)
        for name, weight in shares(0.01, options):
            yield site.replace(code, f"{code.text}.{name}", weight)


def _indexed(site: PythonSite, code: Code, found: kinds.Kinds) -> Iterator[Idea]:
    """A whole sequence where one item, or one end of it, was meant."""
    scope, fit = site.scope, kinds.suits(found, kinds.SEQUENCE | kinds.TEXT | kinds.BYTES)
    options = {}
    for name in scope.variables(code) if fit else ():
        counts = re.search(rf"for {name}\b.* in (enumerate|range)\(", site.root.text)
        if name != code.text and (counts or "int" in scope.kinds_of(name)):
            options[f"[{name}]"] = 1.0 if counts else 0.2
            options |= dict.fromkeys((f"[{name}:]", f"[:{name}]"), 0.2)
    for index, weight in shares(0.006 * fit, options):
        yield site.replace(code, code.text + index, weight)


def _combined(site: PythonSite, code: Code) -> Iterator[Idea]:
    """A term, factor or limit that was left out."""
    scope = site.scope
    others = {
        name: kinds.suits(scope.kinds_of(name), kinds.NUMBER) * (1 if "." not in name else 0.4)
        for name in scope.names(code)
        if name != code.text
    }
    others |= {
        f"len({name})": 0.4 for name in scope.variables(code) if scope.kinds_of(name) & kinds.SIZED
    }
    for other, weight in shares(0.005, others):
        for operator, share in (("+", 1), ("-", 1), ("*", 0.6), ("/", 0.3), ("%", 0.3)):
            own = grammar.tight(code.text, grammar.BINARY[operator])
            yield site.replace(code, f"{own} {operator} {other}", weight * share)
        yield site.replace(code, f"min({code.text}, {other})", weight * 0.8)
        yield site.replace(code, f"max({code.text}, {other})", weight * 0.5)
