"""A value that needs a call, an attribute or a default around it."""

import re
from collections.abc import Iterator
from functools import partial

from regreen_experts.languages.python.edits import grammar, kinds, outcomes
from regreen_experts.languages.python.edits.conversions import applied, module_of
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, likeness, shares

_CONVERT, _INDEX, _TERM = "wrapping.convert", "wrapping.index", "wrapping.term"


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        is_fixed = code.type in grammar.LITERALS and not code.find("interpolation")
        is_defined = site.module.globals.get(code.text, "constant") != "constant"
        if not (is_fixed or is_defined or code.text in ("self", "cls")):
            # An exception may ask for one wrapper in so many words.
            fit = 10 if site.raised(code) else 2 * _place(code)
            yield site.later(_CONVERT, code, partial(_wrapped, site, code), fit)


def _wrapped(site: PythonSite, code: Code) -> Iterator[Idea]:
    found = site.scope.kinds(code)
    if found == {"bool"} and not grammar.is_path(code):
        return
    around = grammar.callee(code.parent.parent) if code.parent.type == "argument_list" else ""

    def converted(template: str, fit: float) -> Iterator[Idea]:
        name = re.sub(r"\W*\(.*|^\W+", "", template)
        if name and name in (around, grammar.callee(code)):
            return
        text = applied(site.module.quoted(template), code.text)
        kin = f"{template}{sorted(found)}{code.type}"
        yield site.replace(_CONVERT, code, text, fit, kin=kin, needs=module_of(template))

    yield from site.best_first(
        _CONVERT, code, site.conversions.of(code), converted, _place(code) * _use(site, code)
    )
    if grammar.is_tested(code):
        return
    if code.type in ("identifier", "attribute", "call", "subscript"):
        yield from _defaulted(site, code, found)
        yield from _followed(site, code, found)
    if grammar.is_path(code) and code.role != "object" and code.parent.type != "subscript":
        yield site.later(_INDEX, code, partial(_indexed, site, code, found))
    if kinds.suits(found, kinds.NUMBER) == 1 and code.parent.type != "binary_operator":
        yield site.later(_TERM, code, partial(_combined, site, code))


def _place(code: Code) -> float:
    if code.role == "object" or (code.parent.type, code.role) == ("subscript", "value"):
        return factor("wrapping:receiver")
    return factor("wrapping:tested", grammar.is_tested(code))


def _use(site: PythonSite, code: Code) -> float:
    """What the value is, and where it goes."""
    holder = code.parent.type
    fit = factor("wrapping:of_call", code.type == "call")
    fit *= factor("wrapping:of_parameter", code.text in site.scope.parameters(code))
    fit *= factor("wrapping:passed", holder in ("argument_list", "keyword_argument"))
    fit *= factor("wrapping:kept", holder in ("assignment", "return_statement"))
    return fit * factor("wrapping:compared", holder == "comparison_operator")


def _defaulted(site: PythonSite, code: Code, found: kinds.Kinds) -> Iterator[Idea]:
    missing = "NoneType" in found or (site.raised(code) and "NoneType" in site.clues.message)
    if not missing:
        return
    options = outcomes.defaults(site, code) | {"None": factor("wrapping:or_none")}
    if grammar.is_path(code):
        last = code.text.rpartition(".")[2]
        names = site.scope.names(code)
        options |= {n: factor("default:alike") * likeness(last, n) for n in names if n != code.text}
    rule = "wrapping.default_for_none"
    yield from site.replace_any(rule, code, {f"{code.text} or {o}": w for o, w in options.items()})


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
        rule = "wrapping.call_function" if function or told else "wrapping.call"
        yield site.replace(rule, code, f"{code.text}()")
    elif grammar.statement_of(code).inside("function_definition").text.startswith("async"):
        fit = factor("wrapping:no_coroutine", "coroutine" not in site.clues.message)
        yield site.replace(
            "wrapping.await", code, f"await {code.text}", fit * (code.parent.type != "await")
        )
    if grammar.is_path(code):
        options = dict.fromkeys(site.scope.attributes(code.text), factor("attribute:seen"))
        options |= dict.fromkeys(
            site.module.members.get(code.text.rpartition(".")[2], ()), factor("attribute:of_file")
        )
        options = {f"{code.text}.{name}": weight for name, weight in options.items()}
        yield from site.replace_any("wrapping.attribute", code, options)


def _indexed(site: PythonSite, code: Code, found: kinds.Kinds) -> Iterator[Idea]:
    """A whole sequence where one item, or one end of it, was meant."""
    scope, fit = site.scope, kinds.suits(found, kinds.SEQUENCE | kinds.TEXT | kinds.BYTES)
    options = {}
    for name in scope.variables(code) if fit else ():
        counts = re.search(rf"for {name}\b.* in (enumerate|range)\(", site.root.text)
        if name != code.text and (counts or "int" in scope.kinds_of(name)):
            options[f"[{name}]"] = factor("wrapping:no_counter", not counts)
            options |= dict.fromkeys((f"[{name}:]", f"[:{name}]"), factor("wrapping:slice"))
    for index, share in shares(fit, options):
        yield site.replace(_INDEX, code, code.text + index, share)


def _combined(site: PythonSite, code: Code) -> Iterator[Idea]:
    """A term, factor or limit that was left out."""
    scope = site.scope
    others = {
        name: kinds.suits(scope.kinds_of(name), kinds.NUMBER)
        * factor("wrapping:field_or_length", "." in name)
        for name in scope.names(code)
        if name != code.text
    }
    others |= {
        f"len({name})": factor("wrapping:field_or_length")
        for name in scope.variables(code)
        if scope.kinds_of(name) & kinds.SIZED
    }
    for other, fit in shares(1, others):
        for operator in "+-*/%":
            own = grammar.tight(code.text, grammar.BINARY[operator])
            rule = _TERM if operator in "+-" else "wrapping.factor"
            yield site.replace(rule, code, f"{own} {operator} {other}", fit)
        for limit in ("min", "max"):
            yield site.replace("wrapping.limit", code, f"{limit}({code.text}, {other})", fit)
