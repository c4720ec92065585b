"""Arguments in the wrong order, one too many, or one that was not passed on."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.code import Code
from regreen_experts.languages.shared.edits import grammar
from regreen_experts.languages.shared.edits.site import Site, short
from regreen_experts.languages.shared.mutation import Mutation, shares
from regreen_experts.languages.shared.words import likeness

_SYMMETRIC = re.compile(r"(?i)min|max|equals?|deepequal|hypot|gcd|swap")


def mutations(site: Site) -> Iterator[Mutation]:
    for call in site.nodes(*grammar.CALLS):
        given, wanted = grammar.arguments(call), _parameters(site, call)
        if len(given) <= 6 and not _SYMMETRIC.fullmatch(grammar.name_of(call).text):
            yield from _swaps(site, call["arguments"], wanted)
        is_loose = not site.dialect.typed or site.clues.fails_to_build
        if given[1:] and (is_loose or len(site.module.meant(grammar.name_of(call))) > 1):
            kept = site.module.data[call["arguments"].start : given[-2].end].decode()
            weight = 0.1 if 0 < len(wanted) < len(given) else 0.004
            yield site.replace(call["arguments"], kept + ")", weight)
        if is_loose and len(wanted) > len(given) and call["arguments"].text.startswith("("):
            names = {v.name: likeness(v.name, wanted[len(given)]) ** 2 for v in site.visible(call)}
            head = (
                site.module.data[call["arguments"].start : given[-1].end].decode() if given else ""
            )
            for name, weight in shares(0.12, names):
                text = f"{head}, {name})" if given else f"({name})"
                yield site.replace(call["arguments"], text, weight)
    for code in site.nodes("expression_list", "tuple_expression", "array"):
        if 2 <= len(code.parts) <= 3 and code.role != "left":
            yield from _swaps(site, code, [])
    for code in site.nodes("ternary_expression"):
        # Any other condition is turned round by the families for comparisons and negations.
        condition = grammar.bare(code["condition"])
        if condition.type == "binary_expression" and not grammar.is_comparison(condition):
            yield _swap(site, code, code["consequence"], code["alternative"], 0.03)


def _parameters(site: Site, call: Code) -> list[str]:
    for symbol in site.module.meant(grammar.name_of(call))[:1]:
        module = site.module.project.module(symbol.file)
        if symbol.kind == "class":
            names = (f"{symbol.name}.{own}" for own in ("constructor", symbol.short_name))
            symbol = next(filter(None, map(module.outline.named, names)), symbol)
        own = module.function(symbol)["parameters"]
        found = (v for v in module.variables.all if own.start <= v.start < own.end)
        return [variable.name for variable in found if variable.kind == "parameter"]
    return []


def _swaps(site: Site, holder: Code, wanted: list[str]) -> Iterator[Mutation]:
    given = holder.parts
    for at, one in enumerate(given):
        for to, other in enumerate(given[at + 1 :], at + 1):
            is_odd = re.search(
                "function|lambda|closure|spread|variadic|type", one.type + other.type
            )
            fit = site.types.fit(site.types.of(one), site.types.of(other))
            weight = 0.05 * fit / (to - at) ** 2
            if to < len(wanted):
                now = likeness(one.text, wanted[at]) + likeness(other.text, wanted[to])
                then = likeness(one.text, wanted[to]) + likeness(other.text, wanted[at])
                weight = 0.3 if then > now else weight / (1 + 4 * (now - then))
            if not is_odd and one.text != other.text:
                yield _swap(site, holder, one, other, weight)


def _swap(site: Site, holder: Code, one: Code, other: Code, weight: float) -> Mutation:
    edits = [site.module.edit(a.start, a.end, b.text) for a, b in ((one, other), (other, one))]
    return site.mutation(
        holder, edits, f"Swap `{short(one.text)}` and `{short(other.text)}`", weight
    )
