"""A call, attribute, slice or choice that should not be there."""

from collections.abc import Iterator

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.shared.edits import Idea, brief


def mutations(site: PythonSite) -> Iterator[Idea]:
    for code in site.values:
        match code.type:
            case "call":
                given, function = grammar.positional(code), code["function"]
                for argument in given[:2]:
                    if argument.type != "list_splat":
                        yield site.replace(code, argument.text, 0.02 / len(given) ** 2)
                receiver = function["object"].text
                if receiver and receiver != "self" and receiver not in site.scope.imported:
                    yield site.replace(code, receiver, 0.012 if given else 0.02)
                if not grammar.arguments(code):
                    yield site.replace(
                        code, function.text, 0.15 if "not callable" in site.clues.message else 0.002
                    )
            case "attribute" if code.first.text not in site.scope.imported:
                yield site.replace(code, code.first.text, 0.005)
            case "subscript":
                yield site.replace(
                    code, code.first.text, 0.015 if code.last.type == "slice" else 0.005
                )
            case "conditional_expression":
                yield site.replace(code, code.first.text, 0.006)
                yield site.replace(code, code.last.text, 0.004)
            case "list" | "tuple" if len(code.parts) == 1:
                yield site.replace(code, code.first.text, 0.015)
            case "await":
                yield site.replace(code, code.first.text, 0.02)
    for code in site.nodes("if_clause"):
        edit = site.module.edit(code.sibling(-1).end, code.end, "")
        yield site.mutation(code, [edit], f"Drop the filter {brief(code.text)}", 0.01)
