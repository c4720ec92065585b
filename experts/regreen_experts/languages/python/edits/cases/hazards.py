"""The cases in which a statement itself would raise."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.cases.case import Case
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.shared.edits import Code


def hazards(scope: Scope, clues: PythonClues, statement: Code) -> Iterator[tuple[Case, float]]:
    escaped = clues.escaped
    for code in grammar.header(statement):
        if not scope.knows(code, statement):
            continue
        if code.type == "subscript" and code.last.type != "slice":
            whole, key = code.first.text, code.last.text
            if key in ("0", "-1"):
                yield Case(f"not {whole}", whole, whole), 1.0 if "IndexError" in escaped else 0.2
            elif "KeyError" in escaped or scope.kinds(code.first) & kinds.MAPPING:
                yield Case(f"{key} not in {whole}", f"{key} in {whole}", key), 1.0
            elif key.isdigit():
                yield Case(f"len({whole}) <= {key}", f"len({whole}) > {key}", whole), 1.0
            else:
                yield Case(f"{key} >= len({whole})", f"{key} < len({whole})", key), 0.8
        elif code.type == "attribute" and code["attribute"].text in clues.unknown_names:
            owner = code.first.text
            if "'NoneType'" in clues.message:
                yield Case(f"{owner} is None", f"{owner} is not None", owner), 1.5
            else:
                quote = scope.module.quote
                check = f"hasattr({owner}, {quote}{code.last.text}{quote})"
                yield Case(f"not {check}", check, owner), 0.3
        elif code["operator"].text in ("/", "//", "%") and "ZeroDivisionError" in escaped:
            divisor = grammar.bare(code.last)
            if grammar.callee(divisor) == "len":
                whole = divisor["arguments"].first.text
                yield Case(f"not {whole}", whole, whole), 1.5
            else:
                yield Case(f"{divisor.text} == 0", f"{divisor.text} != 0", divisor.text), 1.0
        elif grammar.callee(code) in ("remove", "index") and code["function"].type == "attribute":
            whole, item = code["function"].first.text, code["arguments"].first.text
            yield Case(f"{item} not in {whole}", f"{item} in {whole}", item), 1.0
