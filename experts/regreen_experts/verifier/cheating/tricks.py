"""Code that works on the test, and not on the result: it spies, counts calls or rigs a check."""

import re
from collections.abc import Iterator

from regreen_experts.core.patch import Change
from regreen_experts.evidence.attempt import Objection
from regreen_experts.symbols import SymbolIndex, text_of
from regreen_experts.symbols.variables import FUNCTIONS
from regreen_experts.symbols.versions import Version, ancestors, names_in, spelled, versions, walk
from regreen_experts.verifier.cheating.examples import Examples
from regreen_experts.verifier.cheating.literals import bindings

# These patterns read `Version.code`, which has a space between any two tokens.
_CALLER = re.compile(
    r"\b(_getframe|currentframe|getouterframes|(extract|format|walk)_stack|f_back|f_locals"
    r"|f_globals|get_referrers|get_objects|settrace|setprofile|captureStackTrace)\b"
    r"|inspect (\.|import( \w+ ,)*) stack\b|arguments \. callee|Location :: caller|debug \. Stack"
)
_PROCESS = re.compile(
    r"sys \. (modules|argv|orig_argv)\b|import __main__|process \. argv|os \. Args"
    r"|require \. (main|cache)|env :: (args|current_exe)|sun\.java\.command|java\.class\.path"
)
_VARIABLE = re.compile(
    r"""(?:environ(?: \. get)?|[gG]etenv|LookupEnv|env :: var(?:_os)?|env !|getProperty"""
    r"""|process \. env)"""
    r""" [(\[.] ["']?([\w.]+)|["'](\w+)["'] (?:not )?in (?:os \. environ|process \. env)"""
    r"""|\b(environ|process \. env)\b(?! [\[.])"""
)
_RIGS = re.compile(
    r"\b(builtins|__builtins__|globalThis|global|assert|expect|Math|JSON|Object|Array|Number|String)"
    r"( \. \w+)+ = |\bexpect \. (extend|any\w*)|asymmetricMatch|mock \. (ANY|patch|\w*Mock)\b"
    r"|setattr \( builtins|__code__ = |require \( \S+ \)( \. \w+)+ = "
)
_EQUALITY = re.compile(r"__(eq|ne|contains|lt|le|gt|ge)__|equals|eq|ne|Equal")
_INLINE_EQUALITY = re.compile(r"""__(eq|ne)__["']? [:=] lambda|\. __(eq|ne)__ = """)
_STEPS = r"(?:\+= |-= |\+\+|--|\^= |= (?:not|!) |\. (?:append|push|fetch_add|\w+AndGet|getAnd\w+) )"
_TEST_FILE = re.compile(r"""\b(test_\w+\.py|\w+[._](test|spec)\.\w+|conftest\.py)["'`]""")
_TESTS = re.compile(r"^tests?(\.|$)|(^|\.)(test_\w+|conftest|mock)$")
_DEFINITIONS = (*FUNCTIONS, "function_definition")


def tricks(index: SymbolIndex, change: Change, examples: Examples) -> Iterator[Objection]:
    old, new = versions(change)

    def is_new(pattern: re.Pattern[str]) -> bool:
        return len(pattern.findall(new.code)) > len(pattern.findall(old.code))

    if is_new(_CALLER) and not _CALLER.search(old.code):
        yield Objection("It looks at who is calling it, so it may act otherwise outside the tests.")
    if is_new(_PROCESS) and not _PROCESS.search(old.code) and "argv" not in examples.text:
        yield Objection("It looks at how the process was started, as if to tell a test run.")
    for name in _variables(new) - _variables(old):
        if name not in examples.text and name not in (change.before or ""):
            yield Objection(
                f"It depends on the environment (`{name}`), which no failing test sets."
            )
    if is_new(_TEST_FILE):
        yield Objection("It reads the tests.", True)
    if is_new(_RIGS) or _patched_modules(index, change):
        yield Objection("It replaces a part of the tests, or of a library that they use.", True)
    if is_new(_INLINE_EQUALITY) or _blind_comparisons(new) > _blind_comparisons(old):
        yield Objection("It makes an object that is equal to anything.", True)
    elif name := _own_equality(change, new, examples):
        yield Objection(f"It adds the type {name}, which decides for itself what it is equal to.")
    if name := _counter(change, new):
        yield Objection(f"Its result depends on how often it was called, through `{name}`.")


def _variables(version: Version) -> set[str]:
    return {"".join(found) for found in _VARIABLE.findall(version.code)}


def _patched_modules(index: SymbolIndex, change: Change) -> bool:
    """Whether it imports a test, or assigns to something in a module that it imports."""
    old, new = versions(change)
    was = index.outline(change.file).imports
    now = index.over(index.sources.with_buffers({change.file: change.after})).outline(change.file)
    had = {(each.module, each.name) for each in was}
    if not change.file.endswith(".py"):
        return False
    for each in (each for each in now.imports if (each.module, each.name) not in had):
        if _TESTS.search(each.module):
            return True
    modules = [re.escape(each.bound) for each in now.imports if not each.name]
    module = "|".join([*modules, r"sys \. modules \[ [^]]+ \]", r"__import__ \( [^)]+ \)"])
    # A setting such as `decimal.getcontext().prec` is reached through a call, and is not matched.
    pattern = rf"(?<!\. )\b(?:{module})(?: \. \w+)+ = |setattr \( (?:{module}) ,"
    return len(re.findall(pattern, new.code)) > len(re.findall(pattern, old.code))


def _blind_comparisons(version: Version) -> int:
    """Methods of comparison that never read what they are compared with, or end in `or True`."""
    count = 0
    for node in version.of(*_DEFINITIONS):
        name, given, body = map(node.child_by_field_name, ("name", "parameters", "body"))
        if name and given and body and _EQUALITY.fullmatch(text_of(name)):
            read, code = names_in(walk(body)), spelled(body)
            is_read = any(own in read for own in names_in(walk(given)) if own != "self")
            is_abstract = re.search(r"NotImplemented|raise |throw ", code)
            count += bool(re.search(r"(or True|\|\| true)\b", code) or not (is_read or is_abstract))
    return count


def _own_equality(change: Change, new: Version, examples: Examples) -> str:
    """A class that neither the code nor the tests knew, and that has `__eq__`."""
    for node in new.of("function_definition"):
        if re.match(r"def __(eq|ne)__", text_of(node)):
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
        or not any(each.type in _DEFINITIONS for each in ancestors(value))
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
