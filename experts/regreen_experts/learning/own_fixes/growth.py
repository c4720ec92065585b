"""Tells code that is being written test first from code that is being fixed."""

import re
import time
from collections.abc import Mapping

from regreen_experts.learning.own_fixes.difference import Difference, committed
from regreen_experts.learning.own_fixes.state import Red
from regreen_experts.symbols import Symbol, SymbolIndex
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.vcs.git import Git
from regreen_experts.vcs.history import code_of

_GROWS_FOR = 86_400
_UNWRITTEN = re.compile(
    r"(?i)\bNotImplemented(?:Error|Exception)\b|\b(?:todo|unimplemented)!|not (?:yet )?implemented"
    r"|UnsupportedOperationException"
)
_EMPTY = re.compile(
    r"(?:pass|\.\.\.|return(?:None|null|nil|False|True|0|\[\]|\{\}|\"\"|'')?)?;?\}?"
)


def is_growth(
    git: Git, difference: Difference, reds: Mapping[str, Red], growing: dict[str, float]
) -> bool:
    """Whether the tests were written for code that was not there yet. It updates `growing`."""
    now, today, has_commits = time.time(), difference.today, bool(git.head())
    for place in [place for place, seen in growing.items() if now - seen > _GROWS_FOR]:
        del growing[place]

    def is_uncommitted(symbol: Symbol | None) -> bool:
        return has_commits and symbol is not None and not committed(git, today, symbol)

    is_new = _adds_what_tests_use(difference, reds) or any(
        _place(symbol) in growing or is_uncommitted(symbol) or _was_unwritten(difference, symbol)
        for symbol in difference.symbols
    )
    # Of a series of new tests for one old function, the first may well be a bug report.
    if is_new or all(is_uncommitted(test_symbol(today, test)) for test in reds):
        growing |= dict.fromkeys(map(_place, [*difference.symbols, *difference.added]), now)
    return is_new


def _place(symbol: Symbol) -> str:
    return f"{symbol.file}::{symbol.name}"


def _adds_what_tests_use(difference: Difference, reds: Mapping[str, Red]) -> bool:
    used = " ".join(f"{red.symptom.message} {red.symptom.code}" for red in reds.values())
    return not {symbol.short_name for symbol in difference.added}.isdisjoint(
        re.findall(r"\w+", used)
    )


def _was_unwritten(difference: Difference, symbol: Symbol) -> bool:
    """Whether it was missing, a stub, or short of a parameter."""
    old = difference.before.outline(symbol.file).named(symbol.name)
    if old is None:
        return True
    if symbol.kind != "function":
        return False
    (signature, body), (today, _) = _parts(difference.before, old), _parts(difference.today, symbol)
    is_stub = _EMPTY.fullmatch(body) or (len(body) < 80 and _UNWRITTEN.search(body))
    return bool(is_stub) or today.count(",") > signature.count(",")


def _parts(index: SymbolIndex, symbol: Symbol) -> tuple[str, str]:
    """A function's tokens up to the end of its signature, and after it."""
    words, depth, seen = code_of(symbol.file, index.text(symbol)), 0, False
    for at, word in enumerate(words):
        if depth == 0 and seen and word in (":", "{", "=>"):
            return "".join(words[:at]), "".join(words[at + 1 :])
        depth += (word in ("(", "[")) - (word in (")", "]"))
        seen = seen or word == symbol.short_name
    return "", "".join(words)
