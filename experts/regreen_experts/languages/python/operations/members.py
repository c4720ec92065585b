"""Methods and constants that have left their class, for another or for the top of a module."""

from collections.abc import Iterator

from regreen_experts.core.patch import Edit
from regreen_experts.evidence.operation import Leftover, Operation
from regreen_experts.languages.python.operations.calls import decorators
from regreen_experts.languages.shared.operations.codebase import Codebase, field_of
from regreen_experts.languages.shared.operations.difference import Difference, likeness_of
from regreen_experts.languages.shared.operations.lists import relisted, span_of
from regreen_experts.languages.shared.operations.records import Definition, Use
from regreen_experts.languages.shared.operations.uses import uses_of
from regreen_experts.symbols import text_of

_SAME_CODE = 0.6


def moved_members(difference: Difference) -> Iterator[Operation]:
    code = difference.new
    for old in (each for each in difference.removed if each.owner):
        found = [
            each
            for each in difference.added
            if each.name == old.name and likeness_of(old, each) >= _SAME_CODE
        ]
        owner = code.owner_of(old) if code.index.sources.exists(old.file) else None
        if len(found) != 1 or owner is None or old.name.endswith("__"):
            continue
        if any(code.members(base, old.name) for base in code.lineage(owner)):
            continue
        new = found[0]
        takes_self = len(code.parameters(new) or ()) > len(difference.old.parameters(old) or ())
        uses = (use for use in uses_of(code, old) if use.role == "member")
        place = new.owner or code.module_title(new.file)
        yield Operation(
            f"moved `{old.name}` from `{old.owner}` to `{place}`",
            "still use the old place",
            (old.name,),
            tuple(_leftover(code, use, new, takes_self) for use in uses),
            f"Take `{old.name}` from `{place}`",
        )


def _leftover(code: Codebase, use: Use, new: Definition, takes_self: bool) -> Leftover:
    """With no edit if it needs an instance of the other class, which only the user can supply."""
    file, whole, receiver = use.file, use.node.parent or use.node, code.receiver(use.node)
    is_shared = "method" in decorators(new.node) or (
        new.kind == "field" and field_of(new.name_node) != "attribute"
    )
    imports = code.providing(file, whole, [new.owner or new.name], new.file)
    call = code.call_at(file, use.node, new) if takes_self else None
    is_plain = receiver is not None and (takes_self or "(" not in text_of(receiver))
    if imports is None or not is_plain or (new.owner and not is_shared) or takes_self != bool(call):
        return code.leftover(file, use.node, (), use.is_sure)
    edits = [Edit(file, *span_of(whole), new.title), *imports]
    holder = code.holder(file, receiver) if receiver else None
    if call and receiver and not (holder and holder.is_class):
        spans = [(each.start, each.end) for each in call.arguments]
        texts = [text_of(receiver), *(each.text for each in call.arguments)]
        edits += relisted(file, code.data(file), spans, texts, call.node.start_byte + 1)
    return code.leftover(file, use.node, edits, use.is_sure)
