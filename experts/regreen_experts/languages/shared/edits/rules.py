"""The rules that are the same in every language. Each language has its own weights for them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from regreen_experts.languages.shared.edits import Code, strongest

Difference = tuple[str, str, str, str]
"""The text before it, the wrong text, the right text, and the text after it."""
_OPERATORS = {
    "+": ("-", "*", "/ |"),
    "-": ("+", "", "* / % //"),
    "*": ("", "/ +", "// ** - %"),
    "/": ("//", "*", "% - +"),
    "//": ("/", "% *", "- +"),
    "%": ("", "// /", "* - +"),
    "**": ("*", "", "+"),
    "&": ("|", "^ -", ""),
    "|": ("&", "^ -", ""),
    "^": ("", "** | &", ""),
    "<<": (">>", "", ""),
    ">>": ("<<", "", ""),
    ">>>": ("", ">>", ""),
    "&&": ("||", "", ""),
    "||": ("&&", "", ""),
    "and": ("or", "", ""),
    "or": ("and", "", ""),
}
"""For each operator, those that each of `_OPERATOR_RULES` puts in its place."""
_OPERATOR_RULES = ("operators.counterpart", "operators.related", "operators.other")


def other_operators(operator: str) -> Iterator[tuple[str, str]]:
    """Those that may have been meant, each with its rule. A language may lack some."""
    for rule, others in zip(_OPERATOR_RULES, _OPERATORS.get(operator, ()), strict=False):
        yield from ((rule, other) for other in others.split())


def paired_with(sign: str, pairs: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each rule that has a pair such as `< <=` or `is is_not` for a sign, with the other sign."""
    for rule, listed in pairs.items():
        for old, new in map(str.split, listed.split(",")):
            if old.replace("_", " ") == sign:
                yield rule, new.replace("_", " ")


def regrouped(code: Code, inner: Code, level: Callable[[Code], int]) -> Iterator[tuple[str, str]]:
    """Parentheses too many around an operand, or missing across it: the rule and the new text."""
    if inner.type == "parenthesized_expression" and inner.first.type == code.type:
        yield "operators.ungroup", code.with_part(inner, inner.first.text)
    elif inner.type == code.type:
        a, own, b = (inner[role].text for role in ("left", "operator", "right"))
        if inner.role == "left":
            text = f"{a} {own} ({b} {code['operator'].text} {code['right'].text})"
        else:
            text = f"({code['left'].text} {code['operator'].text} {a}) {own} {b}"
        if level(inner) > level(code) or own in ("-", "/", "//", "%"):
            yield "operators.regroup", text


def is_offset(code: Code) -> bool:
    """Whether it is `x + 1` or `x - 1`."""
    return code["operator"].text in ("+", "-") and code["right"].text == "1"


@lru_cache(maxsize=4096)
def siblings_of(groups: str, name: str) -> dict[str, float]:
    """The names in a group with this one. The first two of a group are nearest to each other."""
    return strongest(
        (other, 1.0 if {name, other} == set(group[:2]) else 0.5)
        for group in map(str.split, groups.split(","))
        for other in group
        if name in group and other != name
    )


def differences(got: Sequence[str], wanted: Sequence[str]) -> list[Difference]:
    """Between two texts, each given as its characters or its words."""
    opcodes = SequenceMatcher(None, got, wanted, autojunk=False).get_opcodes()
    return [
        ("".join(got[:start]), "".join(got[start:end]), "".join(wanted[a:b]), "".join(got[end:]))
        for tag, start, end, a, b in opcodes
        if tag != "equal"
    ]


def corrected(
    text: str, difference: Difference, contexts: Iterable[tuple[int, int]]
) -> Iterator[tuple[str, int]]:
    """A string with a difference made in it, and how many of its characters fixed the place.

    The first context that it has counts: so many characters before the difference, and after it.
    """
    before, wrong, right, after = difference
    for left, rest in contexts:
        head, tail = before[-left:] if left else "", after[:rest]
        if (needle := head + wrong + tail) and needle in text:
            yield text.replace(needle, head + right + tail, 1), len(needle)
            return
