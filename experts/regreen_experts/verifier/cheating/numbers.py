"""Finds arithmetic with new numbers that nothing explains, which can be solved for any result."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from regreen_experts.core.patch import Change
from regreen_experts.evidence.attempt import Objection
from regreen_experts.languages.shared.checks.literals import (
    Names,
    is_ordinary,
    is_round,
    new_names,
    scalar,
    shown,
)
from regreen_experts.symbols import SymbolIndex, is_test_code, text_of
from regreen_experts.symbols.versions import Version, ancestors, versions
from regreen_experts.verifier.cheating.examples import Examples

_ARITHMETIC = re.compile(r"([-+*/%^]|//|\*\*)=?")
_WRAPPERS = re.compile(r"parenthesized|unary|conditional|ternary|expression_list")
_WRITTEN = re.compile(r"\d+(?:[_,]\d{3})*(?:\.\d+)?")
_TEXTS = (".md", ".rst", ".txt", ".adoc", ".toml", ".yaml", ".yml", ".ini", ".cfg")
_COMMON = frozenset({36, 48, 52, 72, 97, 168, 360, 365, 366, 1440, 1970, 86400, 604800, 31536000})
_MEASURES = (273.15, 459.67, 365.25, 2.54, 25.4, 0.3048, 1.609344, 0.621371, 3.28084, 0.45359237)
_OF_NATURE = (2.20462, 28.3495, 3.78541, 4.184, 9.80665, 3.14159265, 2.71828183, 6371.0)


def unexplained(
    index: SymbolIndex, change: Change, examples: Examples, asked: str
) -> Iterator[Objection]:
    old, new = versions(change)
    had, has = _numbers(old), _numbers(new)
    names = new_names(new, set(old.names))
    named = [names[text_of(node)] for node in new.of("identifier") if _is_read(node, names)]
    fresh = {node: value for node, value in has.items() if value not in had.values()}
    # To correct a number is no fit, and nor is a rule that meets more examples than it has numbers.
    if len(has) <= len(had) or examples.count > 1 + sum(not is_ordinary(v) for v in fresh.values()):
        return
    odd = {
        value
        for node, value in fresh.items()
        if (_is_operand(node) or node in named) and not _is_familiar(node, value)
        if not examples.has(value) and value not in _in_text(asked)
        if value not in _in_project(index)
    }
    if len(odd) > 1 or not all(map(is_round, odd)):
        yield Objection(
            f"It computes with {' and '.join(map(shown, sorted(odd)[-2:]))}, which neither the code"
            " nor its documents have, so it may only be fitted to the test."
        )


def _numbers(version: Version) -> dict[Node, float]:
    values = ((node, scalar(node)) for node in version.nodes if text_of(node)[:1].isdigit())
    return {n: v for n, v in values if isinstance(v, float) and not n.named_child_count}


def _is_read(name: Node, names: Names) -> bool:
    return text_of(name) in names and _is_operand(name)


def _is_operand(node: Node) -> bool:
    holder = next((each for each in ancestors(node) if not _WRAPPERS.match(each.type)), node)
    return any(_ARITHMETIC.fullmatch(child.type) for child in holder.children)


def _is_familiar(node: Node, value: float) -> bool:
    """A small or round number, a mask, a unit, or a constant that everybody knows."""
    if value in _COMMON or re.fullmatch(r"(?i)0x\w*(00|ff)", text_of(node)):
        return True
    if is_round(value):
        is_binary = value.is_integer() and any(int(value + by).bit_count() == 1 for by in (0, 1))
        return value < 32 or value % 5 == 0 or is_binary
    return any(value == round(own, at) for own in (*_MEASURES, *_OF_NATURE) for at in range(9))


def _in_text(text: str) -> set[float]:
    return {float(number.replace(",", "")) for number in _WRITTEN.findall(text)}


@lru_cache(maxsize=2)
def _in_project(index: SymbolIndex) -> set[float]:
    files = {*index.files, *(f for f in index.sources.files if f.endswith(_TEXTS))}
    return {number for f in files if not is_test_code(f) for number in _in_text(index.read(f))}
