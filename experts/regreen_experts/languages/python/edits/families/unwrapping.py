"""A call, attribute, slice or choice that should not be there."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Code, Idea, brief


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        for rule, part, fit in _kept(site, code):
            yield site.replace(rule, code, part.text, fit)
    for code in site.nodes("if_clause"):
        summary = f"Drop the filter {brief(code.text)}"
        edit = site.module.edit(code.sibling(-1).end, code.end, "")
        yield site.mutation("unwrapping.filter", code, [edit], summary)


def _kept(site: PythonSite, code: Code) -> Iterator[tuple[str, Code, float]]:
    """The parts that may stand in place of the whole."""
    match code.type:
        case "call":
            given, receiver = grammar.positional(code), grammar.receiver(code)
            yield from (
                ("unwrapping.function", a, 1 / len(given) ** 2)
                for a in given[:2]
                if a.type != "list_splat"
            )
            if receiver and receiver.text not in ("self", *site.scope.imported):
                yield "unwrapping.method", receiver, 1
            if not grammar.arguments(code) and "not callable" in site.clues.message:
                yield "unwrapping.not_callable", code["function"], 1
        case "attribute" if code.first.text not in site.scope.imported:
            yield "unwrapping.attribute", code.first, 1
        case "subscript":
            yield (
                "unwrapping.slice" if code.last.type == "slice" else "unwrapping.index",
                code.first,
                1,
            )
        case "conditional_expression":
            yield "unwrapping.choice", code.first, 1
            yield "unwrapping.choice", code.last, 1
        case "list" | "tuple" if len(code.parts) == 1:
            yield "unwrapping.brackets", code.first, 1
        case "await":
            yield "unwrapping.await", code.first, 1
