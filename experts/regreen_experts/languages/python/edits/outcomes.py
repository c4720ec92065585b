"""What a function may do when it meets a special case: return something, raise, or skip."""

import re
from collections import defaultdict

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code

_OPERATOR = re.compile(r"__(eq|ne|[lg][te]|[ri]?(add|sub|mul|truediv|or|and|xor))__")
_USUAL = ("str", "int", "list", "dict", "tuple", "bool")


def exits(site: PythonSite, at: Code, subject: str = "") -> dict[str, float]:
    """Statements that leave the function or the loop at a place, with their weights."""
    fit = factor("exits:raise_wanted", bool(site.clues.wanted_exceptions))
    found = {text: weight * fit for text, weight in quiet_exits(site, at, subject).items()}
    return found | raises(site, at, subject)


def quiet_exits(site: PythonSite, at: Code, subject: str = "") -> dict[str, float]:
    """Those that raise nothing."""
    found = {f"return {text}".strip(): w for text, w in _results(site, at, subject).items()}
    if at.inside(*grammar.LOOPS, "function_definition").type in grammar.LOOPS:
        found = {text: w * factor("exits:return_from_loop") for text, w in found.items()}
        found |= {"continue": factor("exits:continue"), "break": factor("exits:break")}
    return found


def raises(site: PythonSite, at: Code, subject: str = "") -> dict[str, float]:
    """Only what a test asks for, or what was just caught."""
    found = {}
    wanted, message = site.clues.wanted_exceptions, site.clues.wanted_message
    for name in wanted:
        if name in kinds.BUILTINS or name in site.module.globals:
            found[f"raise {name}({_message(site, name, subject)})"] = 1.0
    if at.inside("except_clause", "function_definition").type == "except_clause":
        found["raise"] = factor("exits:raise_again")
    for code in site.scope.raises:
        if (grammar.callee(code.first) or code.first.text) in wanted and site.scope.knows(code, at):
            demanded = message and message in code.text
            weight = factor("exits:wanted_message" if demanded else "exits:copied_raise")
            found[site.layout.source(code)] = weight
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
        unseen = "result:other_type" if seen else "result:unknown_type"
        found[site.module.quoted(empty)] = factor("result:empty" if kind in seen else unseen)
    found["None"] = max(found["None"], factor("result:none"))
    found["True"] = found["False"]
    found["1"] = found["-1"] = found["0"] * factor("result:one")
    if _OPERATOR.fullmatch(function["name"].text):
        found["NotImplemented"] = factor("result:not_implemented")
    for name in scope.parameters(at):
        if name.isidentifier():
            weight = factor(
                "result:subject" if name in ("default", subject) else "result:parameter"
            )
            found[name] = weight * kinds.agree(frozenset(seen), scope.kinds_of(name))
    if subject and "str" in seen and not scope.kinds_of(subject) <= kinds.TEXT:
        found[f"str({subject})"] = factor("result:as_text")
    for code in returned:
        if code.line == code.end_line and scope.knows(code, at) and not at.holds(code):
            found[code.text] = max(found[code.text], factor("result:as_elsewhere"))
    return found


def defaults(site: PythonSite, code: Code) -> dict[str, float]:
    """What may stand in for an expression that has no value."""
    seen = site.scope.kinds(code) - {"NoneType"}
    weights = dict.fromkeys(seen, 1.0) or dict.fromkeys(_USUAL, factor("default:unknown_type"))
    weights["NoneType"] = factor("default:none")
    return {site.module.quoted(empty): weights.get(kind, 0) for kind, empty in kinds.EMPTY.items()}
