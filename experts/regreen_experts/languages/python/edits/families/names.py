"""The wrong variable, function or attribute, or one that is misspelt."""

import re
from collections.abc import Callable, Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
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
            yield _chosen(site, code, 0.025, _attributes)
        elif code.parent.type == "keyword_argument" and code.role == "name":
            yield _chosen(site, code, 0.02, _keywords)
        elif code.text in ("self", "cls"):
            if code.role == "object":
                yield _chosen(site, code, 0.02 * site.pass_discount(code), _peers)
            continue
        elif code.text in site.scope.bindings:
            total = 0.04 if grammar.is_value(code) else 0.008 * grammar.is_target(code)
            yield _chosen(site, code, total * site.pass_discount(code), _variables)
            continue
        elif grammar.is_value(code):
            yield _chosen(site, code, 0.015, _globals)
        yield from site.replace_any(code, 0.04, _counterparts(site, code))
    for code in site.values:
        # A field, literal or call may stand where a variable belongs.
        if code.type != "identifier":
            total = 0.006 if code.type in grammar.LITERALS else 0.003
            yield _chosen(site, code, 0.012 if code.type == "attribute" else total, _variables)


def _chosen(site: PythonSite, code: Code, total: float, among: _Options) -> Idea:
    misspelt = code.text in site.clues.unknown_names
    is_raised = among is _globals and grammar.statement_of(code).type == "raise_statement"
    total = 0.5 if misspelt else 0.2 if is_raised and site.clues.wanted_exceptions else total

    def work() -> Iterator[Idea]:
        options = among(site, code)
        options.pop(code.text, None)
        if misspelt:
            options = {o: w * (0.05 + 30 * likeness(o, code.text) ** 3) for o, w in options.items()}
        return site.best_first(code, total, options, lambda name, w: [site.replace(code, name, w)])

    return site.later(code, total * 0.6, work)


def _fit(site: PythonSite, old: str, new: str) -> float:
    return (1 + 6 * likeness(old, new)) * (1 + site.clues.mention(new))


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
            weight *= 0.4 if name in site.root.text or name == f"self.{code.text}" else 0.1
        options[name] = weight
    if code.text in scope.peers and code.role == "object":
        options["self"] = 2.0
    if code.type in grammar.LITERALS or code.text in site.clues.unknown_names:
        for name, kind in site.module.globals.items():
            if kind == "constant":
                options[name] = 0.1 * _fit(site, grammar.statement_of(code).text[:80], name)
    return options


def _peers(site: PythonSite, code: Code) -> dict[str, float]:
    return {name: 1.0 for name in site.scope.variables(code) if name in site.scope.peers}


def _globals(site: PythonSite, code: Code) -> dict[str, float]:
    known = site.module.globals
    own = known.get(code.text)
    called = code.role == "function"
    options = {
        name: 0.1 * _fit(site, code.text, name) ** 2
        for name, kind in known.items()
        if kind in (own, "import")
        or own == "import"
        or (own is None and called != (kind == "constant"))
    }
    if code.text in site.clues.unknown_names:
        options |= dict.fromkeys(sorted(kinds.BUILTINS), 0.02) | _variables(site, code)
    elif not called:
        options |= {name: weight / 3 for name, weight in _variables(site, code).items()}
    if site.scope.owner and code.text == site.scope.owner["name"].text:
        options["cls" if "cls" in site.scope.bindings else "type(self)"] = 8
    if "raise_statement" in (code.parent.type, code.parent.parent.type):
        options |= dict.fromkeys(site.clues.wanted_exceptions, 100)
    return options


def _attributes(site: PythonSite, code: Code) -> dict[str, float]:
    scope, receiver = site.scope, code.parent["object"]
    called = code.parent.role == "function"
    name = receiver["attribute"].text or receiver.text
    options = dict.fromkeys(scope.attributes(receiver.text), 0.15)
    options |= dict.fromkeys(site.module.members.get(name, ()), 0.6)
    if receiver.text in ("self", "cls"):
        methods = [method["name"].text for method in scope.methods]
        fields = [field.removeprefix("self.") for field in scope.fields]
        options |= dict.fromkeys(fields, 0.05 if called else 1.0)
        options |= {method: 0.6 if called else 0.03 for method in methods if method not in fields}
    elif code.text in site.clues.unknown_names or not scope.attributes(receiver.text):
        used = {*re.findall(r"(?:\.|def )([^\W\d]\w*)", site.module.neighbourhood), *kinds.METHODS}
        own = words(code.text)
        near = (o for o in sorted(used) if words(o) & own or code.text in site.clues.unknown_names)
        options = dict.fromkeys(near, 0.03) | options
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
