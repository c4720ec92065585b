"""A call, attribute, slice or choice that should not be there."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, brief


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        for part, weight in _kept(site, code):
            yield site.replace(code, part.text, weight)
    for code in site.nodes("if_clause"):
        summary = f"Drop the filter {brief(code.text)}"
        edit = site.module.edit(code.sibling(-1).end, code.end, "")
        yield site.mutation(code, [edit], summary, 0.01)


def _kept(site: PythonSite, code: Code) -> Iterator[tuple[Code, float]]:
    """The parts that may stand in place of the whole."""
    match code.type:
        case "call":
            given, receiver = grammar.positional(code), grammar.receiver(code)
            yield from ((a, 0.02 / len(given) ** 2) for a in given[:2] if a.type != "list_splat")
            if receiver and receiver.text not in ("self", *site.scope.imported):
                yield receiver, 0.012 if given else 0.02
            if not grammar.arguments(code):
                yield code["function"], 0.15 if "not callable" in site.clues.message else 0.002
        case "attribute" if code.first.text not in site.scope.imported:
            yield code.first, 0.005
        case "subscript":
            yield code.first, 0.015 if code.last.type == "slice" else 0.005
        case "conditional_expression":
            yield code.first, 0.006
            yield code.last, 0.004
        case "list" | "tuple" if len(code.parts) == 1:
            yield code.first, 0.015
        case "await":
            yield code.first, 0.02
