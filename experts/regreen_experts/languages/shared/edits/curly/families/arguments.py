"""Arguments in the wrong order, one too many, or one that was not passed on."""

import re
from collections.abc import Iterator
from itertools import combinations

from regreen_experts.languages.shared.edits import Code, Idea, likeness
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor

_SYMMETRIC = re.compile(r"(?i)min|max|equals?|deepequal|hypot|gcd|swap")
_STAYS = re.compile("function|lambda|closure|spread|variadic|type")


def mutations(site: CurlySite) -> Iterator[Idea]:
    for call in site.nodes(*grammar.CALLS):
        listed, given, wanted = call["arguments"], grammar.arguments(call), _parameters(site, call)
        if len(given) <= 6 and not _SYMMETRIC.fullmatch(grammar.name_of(call).text):
            yield from _swaps(site, listed, wanted)
        is_loose = not site.dialect.typed or site.clues.fails_to_build
        if given[1:] and (is_loose or len(site.module.meant(grammar.name_of(call))) > 1):
            kept = site.module.between(listed.start, given[-2].end)
            rule = "arguments.one_too_many" if 0 < len(wanted) < len(given) else "arguments.drop"
            yield site.replace(rule, listed, kept + ")")
        if is_loose and len(wanted) > len(given) and listed.text.startswith("("):
            names = {v.name: likeness(v.name, wanted[len(given)]) ** 2 for v in site.visible(call)}
            head = site.module.between(listed.start, given[-1].end) + ", " if given else "("
            yield from site.replace_any(
                "arguments.missing", listed, {f"{head}{n})": w for n, w in names.items()}
            )
    for code in site.nodes("expression_list", "tuple_expression", "array"):
        if 2 <= len(code.parts) <= 3 and code.role != "left":
            yield from _swaps(site, code, [])
    for code in site.nodes("ternary_expression"):
        # Any other condition is turned round by the families for comparisons and negations.
        condition = grammar.bare(code["condition"])
        if condition.type == "binary_expression" and not grammar.is_comparison(condition):
            yield site.swap(
                "arguments.swap_choices", code, code["consequence"], code["alternative"]
            )


def _parameters(site: CurlySite, call: Code) -> list[str]:
    for symbol in site.module.meant(grammar.name_of(call))[:1]:
        module = site.module.project.module(symbol.file)
        if symbol.kind == "class":
            names = (f"{symbol.name}.{own}" for own in ("constructor", symbol.short_name))
            symbol = next(filter(None, map(module.outline.named, names)), symbol)
        own = module.function(symbol)["parameters"]
        found = (v for v in module.variables.all if own.start <= v.start < own.end)
        return [variable.name for variable in found if variable.kind == "parameter"]
    return []


def _swaps(site: CurlySite, holder: Code, wanted: list[str]) -> Iterator[Idea]:
    for (at, one), (to, other) in combinations(enumerate(holder.parts), 2):
        rule = "arguments.swap"
        fit = site.types.fit(site.types.of(one), site.types.of(other)) / (to - at) ** 2
        if to < len(wanted):
            now = likeness(one.text, wanted[at]) + likeness(other.text, wanted[to])
            then = likeness(one.text, wanted[to]) + likeness(other.text, wanted[at])
            if then > now:
                rule, fit = "arguments.swap_as_named", 1
            else:
                fit /= 1 + factor("arguments:named_as_here") * (now - then)
        if not _STAYS.search(one.type + other.type) and one.text != other.text:
            yield site.swap(rule, holder, one, other, fit)
