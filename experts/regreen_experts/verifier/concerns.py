"""What a patch does beyond making the tests pass, and how much that speaks against it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from keyword import iskeyword

from msgspec import Struct

from regreen_experts.core.patch import Patch
from regreen_experts.evidence.results import Failure
from regreen_experts.symbols import Symbol, SymbolIndex, family_of, language_of, tokens
from regreen_experts.symbols.changed import changed_symbols
from regreen_experts.verifier.braces.concerns import SPECIAL_CASE, concerns_in
from regreen_experts.verifier.observing import Observation, ObservedBehaviour, told

_ACCIDENTS = frozenset(
    {"AttributeError", "IndexError", "KeyError", "NameError", "RecursionError", "Timeout"}
    | {"TypeError", "UnboundLocalError", "ZeroDivisionError"}
)
_SLIPS = ("AttributeError", "NameError", "TypeError", "UnboundLocalError")
_WRONG_RESULTS = ("AssertionError", "DocTestFailure", "Failed")
_NOT_RAISED = re.compile(r"DID NOT RAISE \W*(?:class ')?(?:\w+\.)*(\w+)|(\w+) not raised")
_BRANCHES = ("if", "elif", "and", "or")


class Concern(Struct, frozen=True):
    weight: float
    """What it multiplies the odds of being right by."""
    reason: str


def concerns(
    index: SymbolIndex, failures: Sequence[Failure], patch: Patch, conduct: ObservedBehaviour
) -> list[Concern]:
    """The gravest first."""
    known = [each for each in conduct.seen if each.after.kind != "unknown"]
    found = [*_in_behaviour(failures, known), *_in_code(index, failures, patch)]
    # That an exception no longer reaches its handler is rather a good sign.
    if not any(line.startswith("except") for line in conduct.untested):
        if conduct.bypassed:
            found.append(Concern(0.15, f"No call reaches `{conduct.bypassed[0]}` any more."))
        elif conduct.untested:
            found.append(Concern(0.4, f"It steers the tests around `{conduct.untested[0]}`."))
    return sorted(found, key=lambda concern: concern.weight)


def misgiving(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """What is enough by itself to doubt a patch: a variable left unused, or an error hidden."""
    found = sorted(_in_code(index, failures, patch), key=lambda concern: concern.weight)
    # A new branch only counts against a rival. `cheating.fitting` judges it on its own.
    return next((each.reason for each in found if "special case" not in each.reason), "")


def new_text_case(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> str:
    """A new branch with a new string. Good fixes have them too, but a small model's seldom do."""
    reasons = (each.reason for each in _in_code(index, failures, patch))
    return next((reason for reason in reasons if "special case with" in reason), "")


def _in_behaviour(failures: Sequence[Failure], seen: Sequence[Observation]) -> Iterator[Concern]:
    changed = [each for each in seen if each.changed]
    worked = [each for each in changed if each.before.kind != "raises"]
    visible = [each for each in worked if each.before.text != each.after.text]
    for each in worked:
        if each.after.kind == "raises" and each.after.text in _ACCIDENTS - _wanted(failures):
            yield Concern(0.25, f"It fails where the code worked: {each.example}")
            break
    for each in visible:
        if each.call.origin == "passing":
            yield Concern(0.4, f"It changes a result that no test checks: {each.example}")
            break
    kinds = {each.before.kind for each in seen} | {"raises"}
    kinds |= {each.after.kind for each in seen if each.call.origin == "failing"}
    for each in visible:
        if each.after.kind not in kinds:
            yield Concern(0.5, f"It changes the type of the result: {each.example}")
            break
    escaped = {failure.exception for failure in failures} & _ACCIDENTS
    for each in seen:
        still = each.after.kind == "raises" and not each.changed and each.after.text in escaped
        if still and each.call.origin == "near failing":
            yield Concern(0.7, f"{each.call.text} still {told(each.after)}.")
            break


def _wanted(failures: Sequence[Failure]) -> set[str]:
    """The exceptions that the failing tests waited for in vain."""
    return {"".join(found) for each in failures for found in _NOT_RAISED.findall(each.message)}


def _in_code(index: SymbolIndex, failures: Sequence[Failure], patch: Patch) -> Iterator[Concern]:
    patched = SymbolIndex(patch.laid_over(index.sources))
    for change in patch.changes:
        if family_of(change.file) not in ("python", None):
            yield from (Concern(*own) for own in concerns_in(failures, change))
    for symbol in (s for s in changed_symbols(index, patch) if family_of(s.file) == "python"):
        after, language = patched.outline(symbol.file).named(symbol.name), language_of(symbol.file)
        if after is not None and language is not None and symbol.kind == "function":
            old, new = tokens(language, index.text(symbol)), tokens(language, patched.text(after))
            yield from _unused(_with_fields(old), _with_fields(new))
            yield from _special_case(failures, old, new)
            yield from _hidden(failures, symbol, old, new)


def _with_fields(words: list[str]) -> list[str]:
    """An f-string is one token, and reads the names in it."""
    filled = (word for word in words if re.match(r"(?i)r?[ft]r?['\"]", word))
    return [*words, *(name for word in filled for name in re.findall(r"\w+", word)), "", ""]


def _unused(old: list[str], new: list[str]) -> Iterator[Concern]:
    """A variable that is set and no longer read was there for a reason."""
    uses, left = Counter(old), Counter(new)
    signature = new[: new.index(":")] if ":" in new else []
    for before, name, following in zip(new, new[1:], new[2:], strict=False):
        is_set = name in signature or before == "for" or (following == "=" and before != ".")
        is_name = name.isidentifier() and not iskeyword(name) and name not in ("self", "cls")
        if is_name and is_set and left[name] == 1 < uses[name]:
            yield Concern(0.3, f"It leaves `{name}` unused.")
            return


def _special_case(failures: Sequence[Failure], old: list[str], new: list[str]) -> Iterator[Concern]:
    """Some new condition always tells the failing test from the others, so that proves little."""
    if sum(word in _BRANCHES for word in new) <= sum(word in _BRANCHES for word in old):
        return
    known = {word.strip("'\"") for word in old}
    added = Counter(new) - Counter(old)
    for word in added:
        if word[-1] in "'\"" and word.strip("'\"") not in {*known, ""} and "raise" not in added:
            yield Concern(0.01, f"It adds a special case with {word}, which may fit only the test.")
            return
    # A guard against the very exception that escaped at least explains the failure.
    if all(failure.exception in _WRONG_RESULTS for failure in failures):
        # Only a new condition can raise an exception that a test misses.
        yield Concern(0.7 if "raise" in added and _wanted(failures) else 0.2, SPECIAL_CASE)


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
    is_accident = caught[0] in _ACCIDENTS or "continue" in added
    if "pass" in added or caught[0] in _SLIPS or (is_further_in and is_accident):
        yield Concern(0.25, f"It catches {caught[0]} and leaves its cause in place.")
