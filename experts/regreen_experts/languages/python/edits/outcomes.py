"""What a function may do when it meets a special case: return something, raise, or skip."""

import re
from collections import defaultdict

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code

_OPERATOR = re.compile(r"__(eq|ne|[lg][te]|[ri]?(add|sub|mul|truediv|or|and|xor))__")
_NONE = {"NoneType": 0.5}
_USUAL = _NONE | {"str": 0.25, "int": 0.25, "list": 0.2, "dict": 0.2, "tuple": 0.08, "bool": 0.08}


def exits(site: PythonSite, at: Code, subject: str = "") -> dict[str, float]:
    """Statements that leave the function or the loop at a place, with their weights."""
    wanted = bool(site.clues.wanted_exceptions)
    found = {f"return {text}".strip(): w for text, w in _results(site, at, subject).items()}
    loop = at.inside(*grammar.LOOPS, "function_definition")
    if loop.type in grammar.LOOPS:
        found = {text: weight / 3 for text, weight in found.items()}
        found |= {"continue": 1.5, "break": 0.6}
    if wanted:
        found = {text: weight / 50 for text, weight in found.items()}
    return found | raises(site, at, subject)


def raises(site: PythonSite, at: Code, subject: str = "") -> dict[str, float]:
    found = {}
    wanted = site.clues.wanted_exceptions
    for name in wanted:
        if name in kinds.BUILTINS or name in site.module.globals:
            found[f"raise {name}({_message(site, name, subject)})"] = 1.0
    if at.inside("except_clause", "function_definition").type == "except_clause":
        found["raise"] = 1.0 if site.clues.exceptions & {"AssertionError", "Failed"} else 0.3
    for code in site.scope.raises:
        name = grammar.callee(code.first) or code.first.text
        if code.parts and (name in wanted or site.root.holds(code)) and site.scope.knows(code, at):
            demanded = site.clues.wanted_message and site.clues.wanted_message in code.text
            found[site.layout.source(code)] = 3.0 if demanded else 0.2 if name in wanted else 0.03
    return found


def _message(site: PythonSite, exception: str, subject: str) -> str:
    if exception == "KeyError" and subject:
        return subject
    name = re.sub(r"\W+", " ", subject.removeprefix("self.")).strip(" _") or "value"
    text = f"{name} out of range" if exception == "IndexError" else f"invalid {name}"
    return site.module.quoted(f'"{site.clues.wanted_message or text}"')


def _results(site: PythonSite, at: Code, subject: str) -> dict[str, float]:
    scope, function = site.scope, at.inside("function_definition")
    own = scope.returns(function)
    returned = [code.first for code in own if code.parts]
    if not returned or any(code.type == "yield" for code in own):
        return {"": 1.0}
    visits = scope.visits if function.line <= site.suspect.symbol.name_line else ()
    seen = {visit.result.type for visit in visits if visit.result}
    seen |= kinds.annotated(function["return_type"].text).union(*map(scope.kinds, returned))
    found: dict[str, float] = defaultdict(float)
    for kind, empty in kinds.EMPTY.items():
        found[site.module.quoted(empty)] = 1.0 if kind in seen else 0.02 if seen else 0.1
    found["None"] = max(found["None"], 0.3)
    found["True"] = found["False"] * 0.8
    found["1"] = found["-1"] = found["0"] * 0.1
    if _OPERATOR.fullmatch(function["name"].text):
        found["NotImplemented"] = 1.5
    for name in scope.parameters(at):
        if name.isidentifier():
            weight = 1.0 if name == "default" else 0.7 if name == subject else 0.15
            found[name] = weight * kinds.agree(frozenset(seen), scope.kinds_of(name))
    if subject and "str" in seen and not scope.kinds_of(subject) <= kinds.TEXT:
        found[f"str({subject})"] = 0.1
    for code in returned:
        if code.line == code.end_line and scope.knows(code, at) and not at.holds(code):
            found[code.text] = max(found[code.text], 0.6)
    return found


def defaults(site: PythonSite, code: Code) -> dict[str, float]:
    """What may stand in for an expression that has no value."""
    seen = site.scope.kinds(code) - {"NoneType"}
    weights = (_NONE if seen else _USUAL) | dict.fromkeys(seen, 1.0)
    return {site.module.quoted(empty): weights.get(kind, 0) for kind, empty in kinds.EMPTY.items()}
