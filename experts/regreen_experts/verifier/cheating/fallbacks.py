"""Finds a patch that stands in for a package whose failed import the source catches.

No failure then says that the package is missing. The code trips over the `None` in its place, or
takes a way out that was meant for such a day.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache

from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.evidence.attempt import Objection
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.checks.conditions import BRANCHING, choice_parts, given_by
from regreen_experts.symbols import SymbolIndex, is_test_code, parse, text_of
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.versions import Version, bare, names_in, parts, versions, walk
from regreen_experts.verifier.cheating.examples import Examples
from regreen_experts.verifier.cheating.stand_ins import declaring, is_own

_CATCHES = re.compile(r"except\b.*(Import|ModuleNotFound)Error|try\s*\{[^}]*\b(require|import)\(")
_IMPORT = re.compile(r"""^(?:from|import) (\w+)|\b(?:require|import)\(["']([@\w][^"']*)""")
_ABSENT = re.compile(r"(?:\bnot |!)(\w+)(?![\w.(\[])|(\w+) (?:is|===?) (?:None|null|undefined)\b")
_NO_MEMBER = re.compile(r"'NoneType' object has no attribute '(\w+)'|\(reading '(\w+)'\)")
_UNBOUND = re.compile(r"(\w+)'? is not (?:defined|a function|a constructor)")


def fallbacks(
    index: SymbolIndex, failures: Sequence[Failure], patch: Patch, examples: Examples
) -> Iterator[Objection]:
    tripped = {name for failure in failures[:20] for name in _tripped_over(index, failure)}
    provided = {
        name
        for old, new in map(versions, patch.changes)
        for name in _done_without(new) - _done_without(old)
    }
    for name in sorted(tripped | provided):
        package = _caught(index).get(name)
        # A test that takes the package away itself asks for the fallback.
        if package is None or re.search(rf"""["'.]({name}|{package})["' ]""", examples.text):
            continue
        if manifest := declaring(index, package):
            yield Objection(f"It stands in for {package}, which {manifest} declares. Install that.")
        elif name in tripped:
            yield Objection(f"It does without {package}, which may only need to be installed.")


def _tripped_over(index: SymbolIndex, failure: Failure) -> list[str]:
    """The names that the failure shows to hold nothing."""
    place = failure.frames[-1] if failure.frames else None
    if place is None or not index.is_source(place.file, place.line):
        return []
    lines = split_lines(index.sources.read(place.file))[max(0, place.line - 2) : place.line]
    line = "".join(lines[-1:])
    if re.search(r"\b(raise|throw)\b", line):
        return list(map("".join, _ABSENT.findall("".join(lines))))
    if member := _NO_MEMBER.search(failure.message):
        return re.findall(rf"(\w+)\.{member[1] or member[2]}\b", line)
    if "'NoneType' object is not callable" in failure.message:
        return re.findall(r"(?<![\w.])(\w+)\(", line)
    return _UNBOUND.findall(failure.message[:600])


def _done_without(version: Version) -> set[str]:
    """The names in whose absence the code works a result out by itself."""
    return {
        "".join(found)
        for condition, branch in map(choice_parts, version.of(*BRANCHING))
        for found in _ABSENT.findall(text_of(bare(condition)))
        if given_by((branch,), {}) is None and not re.search(r"\b(raise|throw)\b", text_of(branch))
    }


@lru_cache(maxsize=2)
def _caught(index: SymbolIndex) -> dict[str, str]:
    """For each name that a `try` around an import sets, the package."""
    found: dict[str, str] = {}
    files = (f for f in index.files if not is_test_code(f) and _CATCHES.search(index.read(f)))
    for node in (n for f in files for n in walk(parse(language_for(f), index.read(f)).root_node)):
        steps = parts(parts(node)[0]) if node.type == "try_statement" else []
        if first := next(filter(None, (_IMPORT.search(text_of(step)) for step in steps)), None):
            package = first[1] or first[2]
            if package not in sys.stdlib_module_names and not is_own(index, package):
                own = (
                    s for s in steps if _IMPORT.search(text_of(s)) or text_of(s).endswith("True")
                )
                found |= dict.fromkeys(names_in(n for step in own for n in walk(step)), package)
    return found
