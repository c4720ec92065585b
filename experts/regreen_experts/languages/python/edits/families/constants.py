"""A wrong number, truth value or string."""

import re
from collections.abc import Iterator
from functools import lru_cache

from regreen_experts.languages.python.edits import grammar, outcomes
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, brief, likeness, rules, shares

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
_MODES = ("r", "w", "a", "rb", "wb")
_CONTEXTS = ((3, 3), (3, 0), (0, 3), (1, 1), (1, 0), (0, 1), (0, 0))


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        if code.type in ("true", "false"):
            yield site.replace(code, str(code.type == "false"), 0.08 * site.pass_discount(code))
            yield site.replace(code, "None", 0.006)
        elif code.type == "none" and code.parent.type != "comparison_operator":
            yield from site.replace_any(code, 0.025, outcomes.defaults(site, code))
        elif code.type in ("integer", "float"):
            yield from site.replace_any(code, 0.05 * site.pass_discount(code), _numbers(site, code))
        if code.text in ("0", "[]", "{}", "()", '""', "''"):
            yield site.replace(code, "None", 0.008)
    for code in site.nodes("string"):
        if not grammar.is_docstring(code):
            yield from _string(site, code)
    for code in site.nodes("format_specifier", "type_conversion"):
        for found in re.finditer(r"\d+", code.text):
            for width in {int(found[0]) + 1, abs(int(found[0]) - 1)}:
                text = code.text[: found.start()] + str(width) + code.text[found.end() :]
                yield _retyped(site, code, text, 0.03)
        yield _retyped(site, code, "", 0.01)
    for code in site.nodes("interpolation"):
        if len(code.parts) == 1:
            for suffix in ("!r", ":.2f", ":02d"):
                yield _retyped(site, code, f"{code.text[:-1]}{suffix}}}", 0.004)


def _numbers(site: PythonSite, code: Code) -> dict[str, float]:
    if not re.fullmatch(r"[\d_]*\.?\d*", code.text) or re.match(r"0\d", code.text):
        return {}
    value = float(code.text)
    found: dict[float, float] = dict.fromkeys(_NUMBERS, 0.3)
    found |= dict.fromkeys((value * 10, value / 10, value * 100, value / 100), 0.3)
    found |= dict.fromkeys((value * 2, value / 2, value + 2, value - 2, -value), 0.2)
    found |= {other: 1.0 for group in _UNITS if value in group for other in group}
    found |= {float(n): 0.3 for n in re.findall(r"(?<![\w.])\d+\.?\d*\b", site.root.text)[:20]}
    for one, other in site.clues.mismatches:
        try:
            a, b = float(one), float(other)
        except ValueError:
            continue
        # The constant may be off by just what the result is off by.
        ratios = (value * a / b, value * b / a) if a and b else ()
        for guess in (value + a - b, value - a + b, *ratios):
            if abs(guess) < 1e12 and len(f"{guess:.9g}".strip("-0.")) <= 4:
                found[float(f"{guess:.9g}")] = 2.0 if value in (a, b) else 0.5
    whole = code.type == "integer"
    return {
        str(int(number) if whole else float(f"{number:.9g}")): weight
        for number, weight in found.items()
        if number != value and (not whole or number == int(number))
    }


def _string(site: PythonSite, code: Code) -> Iterator[Idea]:
    opening, closing = code.first.text, code.last.text
    old = code.text[len(opening) : len(code.text) - len(closing)]

    def changed(total: float, options: dict[str, float]) -> Iterator[Idea]:
        most = old.count(closing)
        usable = {new: w for new, w in options.items() if new != old and new.count(closing) <= most}
        for new, weight in shares(total, usable):
            yield _retyped(site, code, opening + new + closing, weight)

    yield from changed(0.2, _as_the_tests_say(site, old))
    yield site.later(code, 0.008, lambda: changed(0.03, _others(site, code, old)))
    if "f" not in opening.lower() and re.search(r"\{[a-z_]\w*.*\}", old):
        formatted = code.parent["attribute"].text == "format"
        yield _retyped(site, code, "f" + code.text, 0.0 if formatted else 0.15)
    if "\\" in old and opening[0] in "'\"":
        yield _retyped(site, code, "r" + code.text, 0.01)
    if "bytes" in site.clues.message and site.raised(code):
        yield _retyped(site, code, code.text[1:] if opening[0] == "b" else "b" + code.text, 0.05)


def _as_the_tests_say(site: PythonSite, old: str) -> dict[str, float]:
    """The string with a difference between the actual and the expected text made in it."""
    found: dict[str, float] = {}
    for difference in site.clues.differences:
        for new, size in rules.corrected(old, difference, _CONTEXTS):
            found[new] = max(found.get(new, 0), min(1.0, size / 5))
        _, wrong, right, _ = difference
        if not wrong and len(right) <= 2:
            for new in (old + right, right + old):
                found.setdefault(new, 0.08)
    return found


def _others(site: PythonSite, code: Code, old: str) -> dict[str, float]:
    found = dict.fromkeys((old.strip(), old + " ", old + "\\n"), 0.3)
    if not re.search(r"[{%\\]", old):
        found |= dict.fromkeys((old.lower(), old.upper()), 0.3)
    found |= {old.replace(a, b): 0.4 for pair in _SPELLINGS for a, b in (pair, pair[::-1])}
    if len(old) <= 2:
        found |= dict.fromkeys(("", " ", "\\n", ",", ", "), 0.3)
    if old in _MODES:
        found |= dict.fromkeys(_MODES, 1.0)
    if grammar.callee(code.parent.parent).endswith("strip"):
        found |= {old + extra: 0.5 for extra in (" ", "\\t", "\\r", "\\n")}
    if len(old) <= 30:
        said = site.clues.tests + site.clues.message
        for text, base in ((site.module.text, 0.0), (said, 0.05), (site.root.text, 0.5)):
            for other in _short_strings(text):
                found[other] = max(found.get(other, 0), base + 4 * likeness(old, other) ** 2)
    return found


@lru_cache(maxsize=32)
def _short_strings(text: str) -> list[str]:
    found = re.findall(r"""(['"])((?:[^'"\\\n]|\\.){0,30})\1""", text)
    return list(dict.fromkeys(string for _, string in found))[:400]


def _retyped(site: PythonSite, code: Code, text: str, weight: float) -> Idea:
    old = brief(code.text)
    summary = f"Replace {old} with {brief(text)}" if text else f"Drop {old}"
    edit = site.module.edit(code.start, code.end, text)
    return site.mutation(code, [edit], summary, weight, f"{code.text}\0{text}")
