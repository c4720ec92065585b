"""A wrong number, truth value or string."""

import re
from collections.abc import Iterator
from functools import lru_cache

from regreen_experts.languages.python.edits import grammar, outcomes
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, brief, likeness, rules

_NUMBERS = (0, 1, -1, 2, 10, 100)
_UNITS = (
    (1000, 1024),
    (60, 3600, 24, 86400),
    (365, 366, 360),
    (12, 24),
    (255, 256),
    (7, 5),
    (8, 16),
)
_SPELLINGS = (
    ("%s", "%r"), ("%d", "%s"), ("%d", "%02d"), ("{}", "{!r}"), ("%m", "%M"), ("%y", "%Y"),
    ("%H", "%I"), ("%d", "%m"), ("_", "-"), ("\\n", "\\r\\n"), (", ", ","), ("<", ">"),
)  # fmt: skip
_MOST_COMPARED = 100
_MODES = ("r", "w", "a", "rb", "wb")
_CONTEXTS = ((3, 3), (3, 0), (0, 3), (1, 1), (1, 0), (0, 1), (0, 0))


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        if code.type in ("true", "false"):
            yield site.replace("constants.flip", code, str(code.type == "false"))
            yield site.replace("constants.to_none", code, "None")
        elif code.type == "none" and code.parent.type != "comparison_operator":
            yield from site.replace_any("constants.from_none", code, outcomes.defaults(site, code))
        elif code.type in ("integer", "float"):
            yield from site.replace_any("constants.number", code, _numbers(site, code))
        if code.text in ("0", "[]", "{}", "()", '""', "''"):
            yield site.replace("constants.to_none", code, "None")
    for code in site.nodes("string"):
        if not grammar.is_docstring(code):
            yield from _string(site, code)
    for code in site.nodes("format_specifier", "type_conversion"):
        for found in re.finditer(r"\d+", code.text):
            for width in {int(found[0]) + 1, abs(int(found[0]) - 1)}:
                text = code.text[: found.start()] + str(width) + code.text[found.end() :]
                yield _retyped(site, "constants.format_width", code, text)
        yield _retyped(site, "constants.drop_format", code, "")
    for code in site.nodes("interpolation"):
        if len(code.parts) == 1:
            for suffix in ("!r", ":.2f", ":02d"):
                yield _retyped(site, "constants.add_format", code, f"{code.text[:-1]}{suffix}}}")


def _numbers(site: PythonSite, code: Code) -> dict[str, float]:
    if not re.fullmatch(r"[\d_]*\.?\d*", code.text) or re.match(r"0\d", code.text):
        return {}
    value = float(code.text)
    scaled = (value * 10, value / 10, value * 100, value / 100, value * 2, value / 2)
    nearby = map(float, re.findall(r"(?<![\w.])\d+\.?\d*\b", site.root.text)[:20])
    found = dict.fromkeys((*scaled, value + 2, value - 2, -value), factor("number:derived"))
    found |= dict.fromkeys((*_NUMBERS, *nearby), factor("number:usual"))
    found |= {other: 1.0 for group in _UNITS if value in group for other in group}
    for one, other in site.clues.mismatches:
        try:
            a, b = float(one), float(other)
        except ValueError:
            continue
        # The constant may be off by just what the result is off by.
        ratios = (value * a / b, value * b / a) if a and b else ()
        for guess in (value + a - b, value - a + b, *ratios):
            if abs(guess) < 1e12 and len(f"{guess:.9g}".strip("-0.")) <= 4:
                found[float(f"{guess:.9g}")] = factor(
                    "number:expected" if value in (a, b) else "number:off_as_result"
                )
    whole = code.type == "integer"
    return {
        str(int(number) if whole else float(f"{number:.9g}")): weight
        for number, weight in found.items()
        if number != value and (not whole or number == int(number))
    }


def _string(site: PythonSite, code: Code) -> Iterator[Idea]:
    opening, closing = code.first.text, code.last.text
    old = code.text[len(opening) : len(code.text) - len(closing)]

    def changed(rule: str, options: dict[str, float]) -> Iterator[Idea]:
        most = old.count(closing)
        usable = {new: w for new, w in options.items() if new != old and new.count(closing) <= most}
        return site.best_first(
            rule,
            code,
            usable,
            lambda new, fit: [_retyped(site, rule, code, opening + new + closing, fit)],
        )

    yield from changed("constants.string_as_tested", _as_the_tests_say(site, old))
    rule = "constants.string"
    yield site.later(rule, code, lambda: changed(rule, _others(site, code, old)))
    if "f" not in opening.lower() and re.search(r"\{[a-z_]\w*.*\}", old):
        formatted = code.parent["attribute"].text == "format"
        yield _retyped(site, "constants.f_string", code, "f" + code.text, not formatted)
    if "\\" in old and opening[0] in "'\"":
        yield _retyped(site, "constants.raw_string", code, "r" + code.text)
    if "bytes" in site.clues.message and site.raised(code):
        yield _retyped(
            site, "constants.bytes", code, code.text[1:] if opening[0] == "b" else "b" + code.text
        )


def _as_the_tests_say(site: PythonSite, old: str) -> dict[str, float]:
    """The string with a difference between the actual and the expected text made in it."""
    found: dict[str, float] = {}
    for difference in site.clues.differences:
        for new, size in rules.corrected(old, difference, _CONTEXTS):
            found[new] = max(found.get(new, 0), min(1.0, size / 5))
        _, wrong, right, _ = difference
        if not wrong and len(right) <= 2:
            for new in (old + right, right + old):
                found.setdefault(new, factor("string:at_an_end"))
    return found


def _others(site: PythonSite, code: Code, old: str) -> dict[str, float]:
    usual = factor("string:respelt")
    found = dict.fromkeys((old.strip(), old + " ", old + "\\n"), usual)
    if not re.search(r"[{%\\]", old):
        found |= dict.fromkeys((old.lower(), old.upper()), usual)
    found |= {old.replace(a, b): usual for pair in _SPELLINGS for a, b in (pair, pair[::-1])}
    if len(old) <= 2:
        found |= dict.fromkeys(("", " ", "\\n", ",", ", "), usual)
    if old in _MODES:
        found |= dict.fromkeys(_MODES, 1.0)
    if grammar.callee(code.parent.parent).endswith("strip"):
        found |= {old + extra: usual for extra in (" ", "\\t", "\\r", "\\n")}
    if len(old) <= 30:
        said = site.clues.tests + site.clues.message
        tested, nearby = factor("string:of_test"), factor("string:nearby")
        texts = ((said, tested), (site.module.text, 0.0), (site.root.text, nearby))
        # In a long table, to compare every entry with every other would take seconds.
        is_long = len(_short_strings(site.root.text)) > _MOST_COMPARED
        for text, base in texts[:1] if is_long else texts:
            for other in _short_strings(text):
                found[other] = max(
                    found.get(other, 0), base + factor("string:alike") * likeness(old, other) ** 2
                )
    return found


@lru_cache(maxsize=32)
def _short_strings(text: str) -> list[str]:
    found = re.findall(r"""(['"])((?:[^'"\\\n]|\\.){0,30})\1""", text)
    return list(dict.fromkeys(string for _, string in found))[:400]


def _retyped(site: PythonSite, rule: str, code: Code, text: str, fit: float = 1) -> Idea:
    old = brief(code.text)
    summary = f"Replace {old} with {brief(text)}" if text else f"Drop {old}"
    edit = site.module.edit(code.start, code.end, text)
    return site.mutation(rule, code, [edit], summary, fit, f"{code.text}\0{text}")
