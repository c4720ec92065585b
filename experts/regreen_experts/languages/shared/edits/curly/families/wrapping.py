"""A call that was forgotten around a value, or one that should not be there."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, shares
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.kinds import kind_of, result_of
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor

_KEEPS_TYPE = re.compile(
    r"(?i)abs|trim\w*|strip|to_?(ascii_)?(lower|upper)\w*|rev(erse|ersed)?|sort(ed)?|floor|ceil"
    r"|round|skip|take|limit|filter|slice|distinct|negate|replace(All)?|min|max"
)


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in site.values:
        kind, parent = site.types.kind(code), code.parent
        is_operand = parent.type == "binary_expression" and not grammar.is_comparison(parent)
        if grammar.is_tested(code) or code.parent.type == "reference_expression":
            continue
        for template in site.dialect.wrappers.get(kind or "other", ()):
            if template.strip("@") not in code.parent.parent.text[:200]:
                is_difference = "bs(" in template and " - " in code.text
                fit = factor("wrapping:hinted", _is_hinted(site, template) + is_difference)
                fit *= factor(f"wrapper:{template}") * factor("wrapping:operand", is_operand)
                yield site.replace(
                    "wrapping.convert", code, grammar.filled(template, code.text), fit
                )
        if kind not in ("", "other") and not is_operand:
            yield from _own_functions(site, code, kind)
    for call in filter(grammar.is_value, site.nodes(*grammar.CALLS[:2])):
        holder, given = grammar.receiver(call), grammar.arguments(call)
        is_method = holder and (not holder.text.isidentifier() or site.variable(holder))
        inner = holder if is_method else given[0] if given else None
        if inner and inner.type not in grammar.LITERALS and "type" not in inner.type:
            fit = site.types.fit(site.types.of(call), site.types.of(inner))
            keeps_type = _KEEPS_TYPE.fullmatch(grammar.name_of(call).text)
            if keeps_type:
                yield site.replace("wrapping.drop_conversion", call, inner.text)
            else:
                yield site.replace("wrapping.drop_call", call, inner.text, fit**3)


def _is_hinted(site: CurlySite, template: str) -> bool:
    """Whether the two sides of the assertion differ by just what the wrapper does."""
    name = template.lower()
    for one, other in site.clues.strings:
        if ("trim" in name and one.strip() == other) or ("lower" in name and one.lower() == other):
            return True
        if "upper" in name and one.upper() == other:
            return True
    is_sign = any(one == f"-{other}" for one, other in site.clues.numbers)
    return is_sign and "abs" in name


def _own_functions(site: CurlySite, code: Code, kind: str) -> Iterator[Idea]:
    """One of the file's functions that takes and gives a value of this kind."""
    options = {}
    for symbol in site.module.outline.symbols:
        is_free = not symbol.owner or site.dialect.has_implicit_this
        if symbol.kind == "function" and is_free and symbol != site.suspect.symbol:
            function = site.module.function(symbol)
            taken = [own["type"].text.lstrip(": ") for own in function["parameters"].parts]
            if list(map(kind_of, taken)) == [kind] and kind_of(result_of(function)) == kind:
                is_unused = site.module.text.count(symbol.short_name) == 1
                options[symbol.short_name] = factor("wrapping:used_elsewhere", not is_unused)
    for name, fit in shares(1, options):
        yield site.replace(
            "wrapping.own_function", code, f"{name}({code.text})", fit * (name != "default")
        )
