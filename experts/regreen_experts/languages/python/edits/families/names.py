"""The wrong variable, function or attribute, or one that is misspelt."""

import re
from collections.abc import Callable, Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, likeness, rules
from regreen_experts.languages.shared.words import words

_SIBLINGS = """min max, any all, sum len max, int float round, floor ceil trunc, str repr,
    list set tuple sorted, sorted reversed, isinstance issubclass, copy deepcopy,
    strip lstrip rstrip, lower upper title capitalize casefold, startswith endswith,
    split rsplit, partition rpartition, find rfind, index find rindex, ljust rjust center,
    match search fullmatch, findall finditer, append extend, append appendleft add,
    pop popleft, pop get setdefault, remove discard, add update, keys values items,
    encode decode, isdigit isdecimal isnumeric isalnum isalpha, islower isupper,
    union intersection difference, issubset issuperset, bisect_left bisect_right bisect,
    seconds days microseconds, year month day, hour minute second, weekday isoweekday,
    now utcnow, start end, read readline readlines, load loads, dump dumps,
    basename dirname, abspath realpath normpath, exists isfile isdir, name stem suffix,
    quote quote_plus, unquote unquote_plus, takewhile dropwhile, filter map,
    removeprefix removesuffix, sin cos, heappush heappop, permutations combinations,
    ValueError TypeError KeyError IndexError AttributeError"""
_Options = Callable[[PythonSite, Code], dict[str, float]]


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("identifier"):
        if code.parent.type in ("list_splat_pattern", "dictionary_splat_pattern"):
            continue
        if code.role == "attribute":
            yield _chosen(site, "names.attribute", code, _attributes)
        elif code.parent.type == "keyword_argument" and code.role == "name":
            yield _chosen(site, "names.keyword", code, _keywords)
        elif code.text in ("self", "cls"):
            if code.role == "object":
                yield _chosen(site, "names.other_object", code, _peers)
            continue
        elif code.text in site.scope.bindings:
            if grammar.is_value(code):
                yield _chosen(site, "names.variable", code, _variables)
            elif grammar.is_target(code):
                yield _chosen(site, "names.target", code, _variables)
            continue
        elif grammar.is_value(code):
            is_raised = grammar.statement_of(code).type == "raise_statement"
            wanted = is_raised and site.clues.wanted_exceptions
            yield _chosen(site, "names.exception" if wanted else "names.global", code, _globals)
        yield from site.replace_any("names.counterpart", code, _counterparts(site, code))
    for code in site.values:
        # A field or a literal may stand where a variable belongs.
        if code.type == "attribute":
            yield _chosen(site, "names.for_field", code, _variables)
        elif code.type in grammar.LITERALS:
            yield _chosen(site, "names.for_literal", code, _variables)


def _chosen(site: PythonSite, rule: str, code: Code, among: _Options) -> Idea:
    misspelt = code.text in site.clues.unknown_names
    rule = "names.misspelt" if misspelt else rule

    def work() -> Iterator[Idea]:
        options = among(site, code)
        options.pop(code.text, None)
        if misspelt:
            far, near = factor("names:spelt_otherwise"), factor("names:spelt_alike")
            options = {
                o: w * (far + near * likeness(o, code.text) ** 3) for o, w in options.items()
            }
        return site.replace_any(rule, code, options)

    return site.later(rule, code, work, 4)


def _fit(site: PythonSite, old: str, new: str) -> float:
    alike = 1 + factor("names:alike") * likeness(old, new)
    return alike * factor("names:mentioned", site.clues.mention(new))


def _variables(site: PythonSite, code: Code) -> dict[str, float]:
    scope = site.scope
    found = scope.kinds(code)
    options = {}
    for name in scope.names(code):
        fit = _fit(site, code.text, name.removeprefix("self."))
        weight = kinds.agree(found, scope.kinds_of(name)) * fit
        if name.startswith("self."):
            if code.text.startswith("self."):
                continue
            is_near = name in site.root.text or name == f"self.{code.text}"
            weight *= factor("names:used_field" if is_near else "names:field")
        options[name] = weight
    if code.text in scope.peers and code.role == "object":
        options["self"] = factor("names:self")
    if code.type in grammar.LITERALS or code.text in site.clues.unknown_names:
        for name, kind in site.module.globals.items():
            if kind == "constant":
                options[name] = factor("names:constant") * _fit(
                    site, grammar.statement_of(code).text[:80], name
                )
    return options


def _peers(site: PythonSite, code: Code) -> dict[str, float]:
    return {name: 1.0 for name in site.scope.variables(code) if name in site.scope.peers}


def _globals(site: PythonSite, code: Code) -> dict[str, float]:
    known = site.module.globals
    own = known.get(code.text)
    called = code.role == "function"
    options = {
        name: factor("names:of_file") * _fit(site, code.text, name) ** 2
        for name, kind in known.items()
        if kind in (own, "import")
        or own == "import"
        or (own is None and called != (kind == "constant"))
    }
    if code.text in site.clues.unknown_names:
        options |= dict.fromkeys(sorted(kinds.BUILTINS), factor("names:built_in")) | _variables(
            site, code
        )
    elif not called:
        options |= {
            name: weight * factor("names:local_for_global")
            for name, weight in _variables(site, code).items()
        }
    if site.scope.owner and code.text == site.scope.owner["name"].text:
        options["cls" if "cls" in site.scope.bindings else "type(self)"] = factor("names:own_class")
    if "raise_statement" in (code.parent.type, code.parent.parent.type):
        at_hand = (n for n in site.clues.wanted_exceptions if n in known or n in kinds.BUILTINS)
        options |= dict.fromkeys(at_hand, factor("names:wanted_exception"))
    return options


def _attributes(site: PythonSite, code: Code) -> dict[str, float]:
    scope, receiver = site.scope, code.parent["object"]
    called = code.parent.role == "function"
    name = receiver["attribute"].text or receiver.text
    options = dict.fromkeys(scope.attributes(receiver.text), factor("attribute:seen"))
    options |= dict.fromkeys(site.module.members.get(name, ()), factor("attribute:of_file"))
    if receiver.text in ("self", "cls"):
        methods = [method["name"].text for method in scope.methods]
        fields = [field.removeprefix("self.") for field in scope.fields]
        same, other = factor("attribute:own"), factor("attribute:other_kind")
        options |= dict.fromkeys(fields, other if called else same)
        options |= {method: same if called else other for method in methods if method not in fields}
    elif code.text in site.clues.unknown_names or not scope.attributes(receiver.text):
        keys = ("",) if code.text in site.clues.unknown_names else words(code.text)
        near = sorted({name for key in keys for name in site.module.nearby_members.get(key, ())})
        options = dict.fromkeys(near, factor("attribute:of_project")) | options
    found = scope.kinds(code.parent)
    return {
        option: weight
        * _fit(site, code.text, option)
        * kinds.agree(found, scope.kinds_of(f"{receiver.text}.{option}"))
        for option, weight in options.items()
    }


def _keywords(site: PythonSite, code: Code) -> dict[str, float]:
    call = code.inside("call")
    given = {argument["name"].text for argument in grammar.arguments(call)}
    names = [grammar.parameter_name(p) for s in site.scope.signatures(call) for p in s]
    if code.text in site.clues.unknown_names:
        names += re.findall(r"[(, ](\w+)=", site.module.neighbourhood) + list(kinds.KEYWORDS)
    return {n: _fit(site, code.text, n) for n in names if n not in given and n.isidentifier()}


def _counterparts(site: PythonSite, code: Code) -> dict[str, float]:
    return {
        name: 1.0
        for name in rules.siblings_of(_SIBLINGS, code.text)
        if code.role == "attribute" or name in kinds.BUILTINS or name in site.module.globals
    }
