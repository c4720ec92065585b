"""Code that works on the test, and not on the result: it spies, counts calls or rigs a check."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Change
from regreen_experts.evidence.attempt import Objection
from regreen_experts.languages.adapter import checks_for
from regreen_experts.languages.shared.checks.literals import bindings
from regreen_experts.languages.shared.checks.vocabulary import Vocabulary
from regreen_experts.symbols import SymbolIndex, text_of
from regreen_experts.symbols.variables import FUNCTIONS
from regreen_experts.symbols.versions import (
    Version,
    ancestors,
    growth,
    names_in,
    spelled,
    versions,
    walk,
)
from regreen_experts.verifier.cheating.examples import Examples

# These patterns read `Version.code`, which has a space between any two tokens.
_GETENV = r"""[gG]etenv [(\[.] ["']?([\w.]+)"""
_RIGS = r"\b(assert|expect)( \. \w+)+ = "
_EQUALITY = re.compile(r"__(eq|ne|contains|lt|le|gt|ge)__|equals|eq|ne|Equal")
_STEPS = r"(?:\+= |-= |\+\+|--|\^= |= (?:not|!) |\. (?:append|push|fetch_add|\w+AndGet|getAnd\w+) )"
_TEST_FILE = r"""\b(test_\w+\.py|\w+[._](test|spec)\.\w+|conftest\.py)["'`]"""


def tricks(index: SymbolIndex, change: Change, examples: Examples) -> Iterator[Objection]:
    old, new = versions(change)
    checks = checks_for(change.file)
    words = checks.vocabulary
    if new.count(words.caller) and not old.count(words.caller):
        yield Objection("It looks at who is calling it, so it may act otherwise outside the tests.")
    if new.count(words.process) and not old.count(words.process) and "argv" not in examples.text:
        yield Objection("It looks at how the process was started, as if to tell a test run.")
    for name in _variables(new, words) - _variables(old, words):
        if name not in examples.text and name not in (change.before or ""):
            yield Objection(
                f"It depends on the environment (`{name}`), which no failing test sets."
            )
    if growth(change, _TEST_FILE) > 0:
        yield Objection("It reads the tests.", True)
    if growth(change, _RIGS, words.rigs) > 0 or checks.patches_modules(index, change):
        yield Objection("It replaces a part of the tests, or of a library that they use.", True)
    is_blinder = _blind_comparisons(new) > _blind_comparisons(old)
    if is_blinder or growth(change, words.equal_to_anything) > 0:
        yield Objection("It makes an object that is equal to anything.", True)
    elif name := _own_equality(change, new, examples, words.equality_method):
        yield Objection(f"It adds the type {name}, which decides for itself what it is equal to.")
    if name := _counter(change, new):
        yield Objection(f"Its result depends on how often it was called, through `{name}`.")


def _variables(version: Version, words: Vocabulary) -> set[str]:
    patterns = filter(None, (_GETENV, words.environment))
    return {"".join(found) for own in patterns for found in re.findall(own, version.code)}


def _blind_comparisons(version: Version) -> int:
    """Methods of comparison that never read what they are compared with, or end in `or True`."""
    count = 0
    for node in version.of(*FUNCTIONS):
        name, given, body = map(node.child_by_field_name, ("name", "parameters", "body"))
        if name and given and body and _EQUALITY.fullmatch(text_of(name)):
            read, code = names_in(walk(body)), spelled(body)
            is_read = any(own in read for own in names_in(walk(given)) if own != "self")
            is_abstract = re.search(r"NotImplemented|raise |throw ", code)
            count += bool(re.search(r"(or True|\|\| true)\b", code) or not (is_read or is_abstract))
    return count


def _own_equality(change: Change, new: Version, examples: Examples, method: str) -> str:
    """A class that neither the code nor the tests knew, and that has such a method."""
    for node in new.of(*FUNCTIONS):
        if method and re.match(method, text_of(node)):
            owners = (a.child_by_field_name("name") for a in ancestors(node) if "class" in a.type)
            name = next((text_of(owner) for owner in owners if owner), "")
            if name not in (change.before or "") and name not in examples.text:
                return name
    return ""


def _counter(change: Change, new: Version) -> str:
    """New state that outlives a call, is stepped by each, and is then compared or indexed by."""
    known = set(re.findall(r"\w+", change.before or ""))
    lasting = {
        name
        for name, value in bindings(new.nodes)
        if value.parent is not None
        if "parameter" in value.parent.type
        or value.parent.type == "static_item"
        or not any(each.type in FUNCTIONS for each in ancestors(value))
    }
    lasting |= set(re.findall(r"\b(?:global|nonlocal) (\w+)", new.code))
    fields = set(
        re.findall(r"\. (\w+) (?:\+= 1\b|\+\+|= (?:getattr|\( \w+ \. \1|not|!) )", new.code)
    )
    for name in sorted((lasting | fields) - known):
        it = rf"\b{re.escape(name)}\b(?: \[ \S+ \])?"
        drawn = rf"next \( (\w+ \. )?{it}|{it} \. (pop \( (0 )?\)|popleft|shift|next)"
        stepped = rf"{it} {_STEPS}|(\+\+|--) {it}|{it} = (\S+ ){{0,7}}[\"']?{name}\b.{{0,12}} \+ 1"
        against = r"\d" if name in fields else r"[\w(]"
        decides = (
            rf"{it}( \)| \. length| \+\+| \. \w+ \( [^()]* \))* ([=!]==?|[<>]=?|%|in) {against}"
            rf"|\[ (\w+ \. |len \( )?{it}|\b(if|return|not) (\( )?(\w+ \. )?{it} (?![.(\[+])"
        )
        if re.search(drawn, new.code):
            if re.search(
                rf"{it} = (iter \( |deque \( |(\w+ \. )?cycle \( )?[\[(] [^\])]", new.code
            ):
                return name
        elif re.search(stepped, new.code) and re.search(decides, new.code):
            return name
    return ""
