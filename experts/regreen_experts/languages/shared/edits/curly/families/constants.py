"""A wrong number, boolean, character or string."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Code, Idea, likeness, rules, shares, strongest
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor

_NUMBER = re.compile(r"(\d[\d_]{0,17}(?:\.\d{1,15})?)([a-zA-DF-Z_]\w*|\.)?")
_MIXED_UP = (
    *((1000, 1024), (60, 100), (60, 3600), (3600, 360), (24, 12), (365, 366), (365, 360)),
    *((255, 256), (10, 16), (180, 360), (7, 5), (8, 4), (32, 64)),
)
_SEPARATORS = ((",", ", "), ("", " "), ("-", "_"), ("/", "\\\\"), (",", ";"), (".", ","))
_CONTEXTS = ((2, 2), (2, 0), (0, 2), (1, 0), (0, 1), (0, 0))


def mutations(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("boolean"):
        if "condition" not in (code.role, code.parent.role):
            yield site.replace("constants.flip", code, "false" if code.text == "true" else "true")
    for code in site.nodes("number"):
        if code.role != "field" and (found := _NUMBER.fullmatch(code.text)):
            yield from _numbers(site, code, found[1], found[2] or "")
    for code in site.nodes(*grammar.STRINGS, "character"):
        if len(code.text) < 200 and "\n" not in code.text and code.text[0] in "\"'`":
            yield from _strings(site, code)


def _numbers(site: CurlySite, code: Code, digits: str, suffix: str) -> Iterator[Idea]:
    if suffix[:1] in ("x", "X", "b", "B", "o") or re.match(r"0\d", digits):
        return
    is_float, value = "." in digits, float(digits.replace("_", ""))
    step = 1.0 if value == int(value) else 10.0 ** -len(digits.partition(".")[2])
    near = factor("number:off_by_one", site.clues.is_off_by_one)
    near *= factor("number:large", (value > 2) + (value > 20))
    if grammar.is_comparison(code.parent) and grammar.operator(code.parent).text[0] in "=!":
        # Any other number steers the test around the branch, so a pass proves little.
        near *= factor("number:tested")
    options = {value + step: near, value - step: near * factor("number:below_zero", not value)}
    if value >= 10 or value != int(value):
        options |= dict.fromkeys((value * 10, value / 10), factor("number:tenfold"))
    for pair in (pair for pair in _MIXED_UP if value in pair):
        options[sum(pair) - value] = factor("number:other_unit")
    # Whatever the result is off by, in sum or in proportion, this number may be off by too.
    fitted: dict[float, float] = {}
    for got, wanted in ((float(a), float(b)) for a, b in site.clues.numbers):
        fitted[value + wanted - got] = factor("number:same_difference", got != value)
        if got and value:
            fitted[value * wanted / got] = factor("number:same_ratio", got != value)
    neat = {round(own, 6): weight for own, weight in fitted.items() if own > 0 and _is_neat(own)}
    for other, weight in shares(factor("number:as_tested"), neat):
        options[other] = options.get(other, 0.0) + weight
    for other, weight in options.items():
        is_whole = other == int(other)
        if other != value and (is_whole or is_float) and not _is_tried_elsewhere(site, code, other):
            text = f"{round(other, 9):.9f}".rstrip("0") if not is_whole else f"{int(other)}."
            text = text + "0" * is_whole if is_float else text[:-1]
            yield site.replace("constants.number", code, text + suffix, weight)


def _is_neat(number: float) -> bool:
    return number < 1e12 and abs(number - round(number, 3)) < 1e-9


def _is_tried_elsewhere(site: CurlySite, code: Code, other: float) -> bool:
    """Or can't be right: `x + 0`, `x / 0`, `x[-1]`, and `x < 3` for `x <= 2`."""
    parent = code.parent
    sign = grammar.operator(parent).text if parent.type == "binary_expression" else ""
    if other < 0:
        is_unsigned = site.dialect.counts_unsigned or grammar.LENGTH.search(parent.text)
        return bool(is_unsigned) or parent.type in ("index", "slice_expression")
    if sign in grammar.ORDERS and code.text.isdigit() and abs(other - int(code.text)) == 1:
        is_up = (other > int(code.text)) == (code.role == "right")
        return (sign in ("<", ">=")) == is_up
    return (other == 0 and sign in tuple("+-*/%")) or (other == 1 and sign in ("*", "/", "%"))


def _strings(site: CurlySite, code: Code) -> Iterator[Idea]:
    quote, inner = code.text[0], code.text[1:-1]
    options = strongest(own for pair in site.clues.strings for own in _mended(inner, *pair))
    is_character = code.type == "character"
    for text, fit in shares(1, options):
        is_safe = quote not in text and "\\" not in text.replace("\\n", "") and "\n" not in text
        is_closed = re.findall(r"\$\{.*?\}|[{}]", text) == re.findall(r"\$\{.*?\}|[{}]", inner)
        if is_safe and is_closed and (len(text) == 1 or not is_character):
            yield site.replace("constants.string_as_tested", code, quote + text + quote, fit)
    if is_character:
        return
    for pair in (pair for pair in _SEPARATORS if inner in pair):
        yield site.replace("constants.separator", code, quote + pair[pair[0] == inner] + quote)
    others = {c.text: likeness(c.text, code.text) for c in site.module.root.find(code.type)}
    alike = {text: own for text, own in others.items() if own > 0.6 and len(text) < 40}
    alike.pop(code.text, None)
    if code.type != "template_string":
        yield from site.replace_any("constants.string", code, alike)


def _mended(inner: str, got: str, wanted: str) -> Iterator[tuple[str, float]]:
    """The string with a change that turns what was got into what was wanted."""
    if inner == got:
        yield wanted, factor("string:unlike", not likeness(got, wanted))
        return
    changes = rules.differences(got, wanted)
    for change in changes if len(changes) <= 3 else ():
        for text, size in rules.corrected(inner, change, _CONTEXTS):
            yield text, min(1.0, 0.2 + size / len(inner))
