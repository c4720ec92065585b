"""What makes a patch less likely to be right, read from the tokens of each function it changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from keyword import iskeyword

from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.python.checks.vocabulary import VOCABULARY
from regreen_experts.languages.python.syntax import PYTHON
from regreen_experts.languages.shared.checks.concerns import (
    Concern,
    special_case,
    text_case,
    unused,
)
from regreen_experts.symbols import Symbol, SymbolIndex, tokens
from regreen_experts.symbols.changed import changed_symbols

_SLIPS = ("AttributeError", "NameError", "TypeError", "UnboundLocalError")
_WRONG_RESULTS = ("AssertionError", "DocTestFailure", "Failed")
_BRANCHES = ("if", "elif", "and", "or")


def concerns_in(
    index: SymbolIndex, failures: Sequence[Failure], change: Change
) -> Iterator[Concern]:
    patch = Patch((change,))
    patched = SymbolIndex(patch.laid_over(index.sources))
    yield from _idle_import(index, patched, change)
    for symbol in (each for each in changed_symbols(index, patch) if each.kind == "function"):
        if after := patched.outline(symbol.file).named(symbol.name):
            old, new = tokens(PYTHON, index.text(symbol)), tokens(PYTHON, patched.text(after))
            yield from _unused(_with_fields(old), _with_fields(new))
            yield from _special_case(failures, old, new)
            yield from _hidden(failures, symbol, old, new)


def _idle_import(index: SymbolIndex, patched: SymbolIndex, change: Change) -> Iterator[Concern]:
    """An import that its file does not use is there for others, and a private name is not."""
    if change.before is None:
        return
    old, new = ({one.bound for one in own.outline(change.file).imports} for own in (index, patched))
    words = Counter(re.findall(r"(?<![\w.])\w+", change.after))
    for lost in sorted(name for name in old - new if not words[name] and name[:1] != "_"):
        if idle := sorted(name for name in new - old if words[name] == 1 and name[:1] == "_"):
            yield Concern("unused", f"{change.file} now offers `{idle[0]}` in place of `{lost}`.")
            return


def _with_fields(words: list[str]) -> list[str]:
    """An f-string is one token, and reads the names in it."""
    filled = (word for word in words if re.match(r"(?i)r?[ft]r?['\"]", word))
    return [*words, *(name for word in filled for name in re.findall(r"\w+", word)), "", ""]


def _unused(old: list[str], new: list[str]) -> Iterator[Concern]:
    uses, left = Counter(old), Counter(new)
    signature = new[: new.index(":")] if ":" in new else []
    for before, name, following in zip(new, new[1:], new[2:], strict=False):
        is_set = name in signature or before == "for" or (following == "=" and before != ".")
        is_name = name.isidentifier() and not iskeyword(name) and name not in ("self", "cls")
        if is_name and is_set and before != "def" and left[name] == 1 < uses[name]:
            yield unused(name)
            return


def _special_case(failures: Sequence[Failure], old: list[str], new: list[str]) -> Iterator[Concern]:
    """Some new condition always tells the failing test from the others, so that proves little."""
    if sum(word in _BRANCHES for word in new) <= sum(word in _BRANCHES for word in old):
        return
    known = {word.strip("'\"") for word in old}
    added = Counter(new) - Counter(old)
    for word in added:
        if word[-1] in "'\"" and word.strip("'\"") not in {*known, ""} and "raise" not in added:
            yield text_case(word)
            return
    # A guard against the very exception that escaped at least explains the failure.
    if "raise" in added or all(failure.exception in _WRONG_RESULTS for failure in failures):
        yield special_case(raises_as_wanted="raise" in added and bool(VOCABULARY.awaited(failures)))


def _hidden(
    failures: Sequence[Failure], symbol: Symbol, old: list[str], new: list[str]
) -> Iterator[Concern]:
    """A new handler that does nothing, catches a slip, or passes over another function's error."""
    added = Counter(new) - Counter(old)
    caught = [name for word, name in pairwise(new) if word == "except" and name in added]
    if "except" not in added or not caught:
        return
    # A `try` around new code is a question that it asks, and hides nothing that was there.
    tried = (" ".join(new[at + 2 : at + 5]) for at, word in enumerate(new) if word == "try")
    if not any(start in " ".join(old) for start in tried):
        return
    is_further_in = not any(
        frame.file == symbol.file and symbol.line <= frame.line <= symbol.end_line
        for failure in failures
        for frame in failure.frames[-1:]
    )
    is_accident = caught[0] in VOCABULARY.accidents or "continue" in added
    if "pass" in added or caught[0] in _SLIPS or (is_further_in and is_accident):
        yield Concern("hidden error", f"It catches {caught[0]} and leaves its cause in place.")
