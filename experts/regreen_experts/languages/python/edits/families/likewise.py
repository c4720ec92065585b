"""A test or a statement that must be made for one more field, variable or string."""

import re
from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, Idea, shares


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.nodes("comparison_operator"):
        if len(code.parts) != 2 or code.line < code.end_line:
            continue
        sign = code["operators"].type
        if code.first.type == "string" and sign in ("in", "not in"):
            options = {code.with_part(code.first, s): w for s, w in _strings(site, code.first)}
            rule, joint = "likewise.test_string", "or" if sign == "in" else "and"
        elif (field := code.first["attribute"].text) and field == code.last["attribute"].text:
            options = _for_fields(site, code, field)
            rule, joint = "likewise.compare_field", "or" if sign in ("!=", "is not") else "and"
        else:
            continue
        for text, fit in shares(1, options):
            yield _joined(site, rule, code, joint, text, fit)
    for statement in site.statements:
        field = statement["left"]["attribute"].text
        twice = field and len(re.findall(rf"\b_*{field.lstrip('_')}\b", statement.text)) > 1
        # Of a run of such statements, only the last gets one more.
        if twice and statement.sibling(1)["left"].first.text != statement["left"].first.text:
            for text, fit in shares(1, _for_fields(site, statement, field)):
                yield site.insert("likewise.copy_field", statement, text, fit, after=True)


def _joined(site: PythonSite, rule: str, code: Code, joint: str, text: str, fit: float) -> Idea:
    if code.parent["operator"].text == joint:
        # One more link needs no parentheses, and only the last link gets it.
        last = code.role == "right" and code.parent.parent["operator"].text != joint
        code, fit = code.parent, fit * last
    return site.replace(rule, code, f"{code.text} {joint} {text}", fit)


def _for_fields(site: PythonSite, code: Code, field: str) -> dict[str, float]:
    """The code with each field that the function has not dealt with."""
    found = {}
    for other in (name.removeprefix("self.") for name in site.scope.fields):
        if f".{other}" in site.root.text or not field.strip("_"):
            continue
        text = re.sub(rf"\.{field}\b", f".{other}", site.layout.source(code))
        if field.lstrip("_") in grammar.names_in(code):
            if other.lstrip("_") not in site.scope.variables(code):
                continue
            text = re.sub(rf"(?<![\w.]){field.lstrip('_')}\b", other.lstrip("_"), text)
        fit = kinds.agree(*(site.scope.kinds_of(f"self.{name}") for name in (field, other)))
        found[text] = (factor("likewise:any_types") + fit) * factor(
            "likewise:mentioned", site.clues.mention(other)
        )
    return found


def _strings(site: PythonSite, string: Code) -> Iterator[tuple[str, float]]:
    """Others that the text may hold. A lone sign has other signs for peers."""
    quote, own = string.text[-1], string.text[1:-1]
    if string.first.text != quote:
        return
    if len(own.lstrip("\\")) == 1 and not own.isalnum():
        others = dict.fromkeys(site.clues.signs, factor("likewise:of_test"))
        others |= dict.fromkeys(("\\t", "\\n", "\\r"), 1.0) if own[0] in " \\" else {}
    else:
        others = {
            text[1:-1]: factor("likewise:of_test")
            for text in site.clues.literals
            if text[0] in "'\""
        }
    for other, weight in others.items():
        if other != own and quote not in other:
            yield quote + other + quote, weight
