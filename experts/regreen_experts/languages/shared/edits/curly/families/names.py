"""A wrong variable, field, constant, function or method."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, likeness, rules, shares
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.kinds import result_of
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.variables import Variable

_PAIRS = """min max, start end, begin end, first last, left right, lo hi, low high, lower upper,
    width height, x y, i j, a b, row col, rows cols, row column, src dst, from to, old new,
    prev next, key value, top bottom, head tail, in out, input output, major minor, add remove,
    open close, before after, prefix suffix, encode decode, 1 2, lhs rhs, n m, gt lt, gte lte"""
_UNLIKE = 0.15
"""The kinship of names that have nothing in common."""
_OPPOSITES = {frozenset(pair.split()) for pair in _PAIRS.split(",")}


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("identifier"):
        variable = site.variable(code)
        in_macro = code.parent.type == "token_tree"
        is_used = grammar.is_value(code) or grammar.is_target(code) or in_macro
        is_member = site.module.data[code.start - 1 : code.start] in (b".", b":")
        if variable and is_used and variable.start != code.start and not is_member:
            yield from _variables(site, code, variable)
        elif is_used and not grammar.is_receiver(code):
            yield from _defined(site, code, code, {})
    for code in site.nodes("member", *grammar.CALLS):
        name = grammar.name_of(code)
        if code.role == "function" or name.parts:
            continue
        is_own = bool(site.module.meant(name))
        for other, weight in rules.siblings_of(site.dialect.siblings, name.text).items():
            yield site.replace(
                "names.counterpart", name, other, weight * factor("names:of_project", is_own)
            )
        yield from _defined(site, code, name, _members(site, code, name))


def kinship(one: str, other: str) -> float:
    """How easily one name is written for another."""
    first, second = (
        {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)}
        for name in (one, other)
    )
    return (
        _UNLIKE
        + likeness(one, other)
        + factor("names:opposite") * (frozenset(first ^ second) in _OPPOSITES)
    )


def _variables(site: CurlySite, code: Code, own: Variable) -> Iterator[Idea]:
    options: dict[str, float] = {}
    unused: list[str] = []
    is_target = grammar.is_target(code)
    for other in site.visible(code):
        if other.name == own.name or (is_target and not _is_mutable(site, other)):
            continue
        fit = site.types.fit(site.types.of_variable(own), site.types.of_variable(other))
        weight, is_local = kinship(own.name, other.name), grammar.is_local(other)
        if is_local != grammar.is_local(own):
            weight = (weight - 0.87 * _UNLIKE) * factor("names:other_scope")
        elif is_local and other.name[0] != "_" and not site.reads[other] and not is_target:
            unused += [other.name] * (fit > 0.2)
        options[other.name] = fit * weight
    rule = "names.target" if is_target else "names.variable"
    for name, fit in shares(
        factor("names:repeated", not is_target and _is_repeated(code)), options
    ):
        # A value that nobody reads was meant to be read somewhere.
        if name in unused:
            fit += factor("names:unread") * min(1.0, 0.3 + options[name]) / len(unused)
        if not _makes_a_double(code, name):
            yield site.replace(rule, code, name, fit)


def _is_mutable(site: CurlySite, variable: Variable) -> bool:
    return site.dialect.is_mutable(site.module.before(site.module.code_at(variable.start)))


def _peers(code: Code) -> tuple[Code, list[Code]]:
    """The operand or argument that holds a name, and the others beside it."""
    while code.parent.type in ("member", *grammar.CALLS, "index"):
        code = code.parent
    is_listed = code.parent.type in ("binary_expression", *grammar.ASSIGNMENTS)
    is_listed = is_listed or code.parent.role == "arguments"
    return code, [part for part in code.parent.parts if part is not code and is_listed]


def _is_repeated(code: Code) -> bool:
    """As in `a.x - a.x`, or `f(a, a)`."""
    whole, others = _peers(code)
    return any(other.text == whole.text for other in others)


def _makes_a_double(code: Code, name: str) -> bool:
    whole, others = _peers(code)
    is_square = grammar.operator(whole.parent).text == "*"
    return not is_square and any(other.text == whole.with_part(code, name) for other in others)


def _members(site: CurlySite, code: Code, name: Code) -> dict[str, float]:
    """What the file takes from the same receiver elsewhere, and the fields beside this one."""
    holder, is_call = grammar.receiver(code), code.type in grammar.CALLS
    options: dict[str, float] = {}
    if not holder:
        return options
    own = site.types.of(code)
    for other in site.module.members:
        is_peer = grammar.receiver(other).text == holder.text
        is_peer = is_peer and is_call == (other.type in grammar.CALLS)
        if is_peer and len(grammar.arguments(other)) == len(grammar.arguments(code)):
            fit = site.types.fit(own, site.types.of(other))
            options[grammar.name_of(other).text] = fit * factor("names:method", is_call)
    field = None if is_call else site.module.variables.field(name.text)
    for peer in site.module.variables.all if field else ():
        if field and peer.kind == "field" and peer.owner == field.owner:
            options[peer.name] = site.types.fit(own, site.types.of_variable(peer))
    return options


def _defined(site: CurlySite, code: Code, name: Code, options: dict[str, float]) -> Iterator[Idea]:
    """With the project's definitions that stand beside the one named, and have its shape."""
    for symbol in site.module.meant(name)[:1]:
        is_imported = site.dialect.imports_functions and not grammar.receiver(code)
        near = site.module.index.outline(symbol.file).symbols
        if is_imported and symbol.file != site.module.file:
            links, file = site.module.project.links, site.module.file
            imports = site.module.outline.imports
            near = tuple(s for one in imports for s in links.visible(file, one.bound))
        for other in near:
            is_peer = other.kind == symbol.kind != "class" and other.owner == symbol.owner
            if is_peer and other != site.suspect.symbol and not other.is_test:
                is_alike = _shape(site, other) == _shape(site, symbol)
                options[other.short_name] = (
                    1.0 if is_alike else factor("names:other_shape") * (not site.dialect.typed)
                )
    options.pop(name.text, None)
    weights = {
        other: fit * kinship(name.text, other)
        for other, fit in options.items()
        if other.isidentifier() and other != "default" and not _makes_a_double(name, other)
    }
    return site.replace_any(
        "names.member", name, weights, factor("names:repeated", _is_repeated(name))
    )


def _shape(site: CurlySite, symbol: Symbol) -> object:
    if symbol.kind != "function":
        return None
    function = site.module.function(symbol)
    return [own["type"].text for own in function["parameters"].parts], result_of(function)
