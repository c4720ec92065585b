"""A regular expression that matches too much or too little."""

import re
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, brief, shares

_TOKEN = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P?(?:<\w+>|<?[=!]|:)|[*+?]\??|\{\d*,?\d*\}|.", re.DOTALL
)
_QUANTIFIERS = {
    "+": ("*", "+?", ""),
    "*": ("+", "*?", "?"),
    "?": ("", "*"),
    "+?": ("+", "*?"),
    "*?": ("*", "+?"),
}
_OTHERS = {
    "$": ("\\Z", ""),
    "^": ("",),
    ".": ("\\.",),
    " ": ("\\s+", "\\s*", "\\s"),
    "(": ("(?:",),
    "\\b": ("",),
    "\\d": ("\\w", "[0-9]"),
    "\\w": ("\\d", "[\\w-]", "[\\w.]", "\\S"),
    "\\s": (" ", "[ \\t]"),
    "\\n": ("\\r?\\n",),
}


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("string"):
        opening = code.first.text
        if grammar.is_docstring(code) or code.find("interpolation") or not _is_pattern(code):
            continue
        pattern = code.text[len(opening) : -len(code.last.text)]
        raw = "r" in opening.lower()
        for (start, end, text), fit in shares(1, dict(_changes(site, pattern))):
            if raw or "\\" not in text:
                new = opening + pattern[:start] + text + pattern[end:] + code.last.text
                old = pattern[max(0, start - 8) : end + 4]
                shown = pattern[max(0, start - 8) : start] + text + pattern[end : end + 4]
                summary = f"Replace {brief(old)} with {brief(shown)} in the pattern"
                edit = site.module.edit(code.start, code.end, new)
                yield site.mutation("patterns.change", code, [edit], summary, fit)


def _is_pattern(code: Code) -> bool:
    call = code.inside("call")
    if grammar.receiver(call).text == "re":
        return call["arguments"].first.holds(code)
    return re.search(r"\\[dwsb]|\(\?|\][*+]|\.[*+]", code.text) is not None


def _changes(site: PythonSite, pattern: str) -> Iterator[tuple[tuple[int, int, str], float]]:
    end = len(pattern)
    for at, text in ((0, "^"), (end, "$"), (0, "\\b"), (end, "\\b"), (0, "\\s*"), (end, "\\s*")):
        if not (pattern.endswith((text, "$")) if at else pattern.startswith((text, "^"))):
            yield (at, at, text), factor("pattern:anchor" if len(text) == 1 else "pattern:edge")
    marks = [sign for sign in site.clues.signs if sign in tuple("-_.+/:@ ,#$%&*=~?!;")]
    for token in _TOKEN.finditer(pattern):
        text, (start, end) = token[0], token.span()
        for place, other in enumerate(_QUANTIFIERS.get(text, ()), 1):
            yield (start, end, other), factor("pattern:quantifier") / place
        for place, other in enumerate(_OTHERS.get(text, ()), 1):
            yield (start, end, other), factor("pattern:token") / place
        if text in ("\\d", "[0-9]") and pattern[max(0, start - 1) : start] in ("", "(", ">", "^"):
            yield (start, start, "-?"), factor("pattern:sign")
            yield (start, start, "[-+]?"), factor("pattern:sign")
        if text[0] == "{":
            for number in re.finditer(r"\d+", text):
                for value in {int(number[0]) + 1, abs(int(number[0]) - 1)}:
                    yield (
                        (start + number.start(), start + number.end(), str(value)),
                        factor("pattern:count"),
                    )
            yield (start, end, "+"), factor("pattern:count")
            if "," not in text:
                yield (start + 1, start + 1, "1,"), factor("pattern:count")
                yield (end - 1, end - 1, ","), factor("pattern:count")
        elif text[0] == "[" and len(text) > 2:
            at = end - 2 if text.endswith("-]") else end - 1
            extras = dict.fromkeys(
                ("A-Z", "a-z", "0-9", "\\s", "\\t", "\\n", "\\r"), factor("pattern:range")
            )
            for extra, weight in (
                extras | dict.fromkeys(marks, factor("pattern:tested_sign"))
            ).items():
                if extra not in text:
                    yield (at, at, extra), weight
        repeatable = text[0] in "[)." or text in ("\\d", "\\w", "\\s") or text[-1] in " ,-:/."
        if repeatable and pattern[end : end + 1] not in ("*", "+", "?", "{"):
            for quantifier in "+?*":
                yield (end, end, quantifier), factor("pattern:repeat")
