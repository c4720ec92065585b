"""Fits a call to the function that has taken the place of another."""

from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.languages.shared.operations.arguments import bound
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.lists import relisted


def refitted(code: Codebase, file: str, node: Node, successor: str) -> list[Edit]:
    """Drops the arguments that it has no place for, and passes the variables that it names."""
    targets = [each for each in code.named(successor) if each.kind == "function"]
    call = code.call_at(file, node, targets[0]) if len(targets) == 1 else None
    parameters = code.parameters(targets[0]) if call else None
    if call is None or parameters is None or bound(call, parameters) is not None:
        return []
    if any(each.keyword for each in call.arguments):
        return []
    places = [each for each in parameters if each.has_position]
    texts = [each.text for each in call.arguments][: len(places)]
    missing = [each.name for each in places[len(texts) :] if each.is_required]
    if not all(code.is_local(file, name, node) for name in missing):
        return []
    spans = [(each.start, each.end) for each in call.arguments]
    return list(relisted(file, code.data(file), spans, texts + missing, call.node.start_byte + 1))
