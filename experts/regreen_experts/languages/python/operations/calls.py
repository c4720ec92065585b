"""The parameters of Python's functions and record classes, and the calls that fill them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.core.patch import Edit
from regreen_experts.languages.python.names.scopes import parameter_name
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.lists import relisted, span_of
from regreen_experts.languages.shared.operations.records import Call, Definition, Parameter
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import parts

_RECORD = re.compile(r"dataclass|\b(define|frozen|attr\.s|NamedTuple|Struct|BaseModel|TypedDict)\b")
_BY_NAME = re.compile(r"\b(BaseModel|TypedDict|kw_only=True)\b")


def decorators(definition: Node) -> str:
    whole = definition.parent
    own = parts(whole)[:-1] if whole and whole.type == "decorated_definition" else []
    return " ".join(map(text_of, own))


def head_of(owner: Definition) -> str:
    """A class's decorators and bases."""
    bases = owner.node.child_by_field_name("superclasses")
    return f"{decorators(owner.node)} {text_of(bases) if bases else ''}"


def is_property(definition: Definition) -> bool:
    return bool(re.search(r"property\b|\.(setter|deleter)\b", decorators(definition.node)))


def parameters_of(code: Codebase, definition: Definition) -> list[Parameter] | None:
    if definition.kind == "class":
        return record_fields(code, definition)
    listed = definition.node.child_by_field_name("parameters")
    if definition.kind != "function" or listed is None or is_property(definition):
        return None
    has_receiver = definition.owner and "staticmethod" not in decorators(definition.node)
    found = list(_parameters(listed))
    return found[1:] if has_receiver and found and found[0].has_position else found


def _parameters(listed: Node) -> Iterator[Parameter]:
    nodes = parts(listed)
    slash = next((at for at, n in enumerate(nodes) if n.type == "positional_separator"), 0)
    is_after_star = False
    for at, node in enumerate(nodes):
        name, value, text = parameter_name(node), node.child_by_field_name("value"), text_of(node)
        if name and text.startswith("*"):
            yield Parameter(text_of(name), node, "", "keywords" if text[1] == "*" else "rest")
        elif name:
            own = Parameter(text_of(name), node, text_of(value) if value else "")
            yield replace(
                own, kind="keyword" if is_after_star else "positional" if at < slash else "plain"
            )
        is_after_star |= text.startswith("*")


def record_fields(code: Codebase, owner: Definition) -> list[Parameter] | None:
    """For a class whose constructor is made from its fields."""
    lineage = code.lineage(owner)
    heads = " ".join(map(head_of, lineage))
    if not _RECORD.search(heads):
        return None
    fields: dict[str, Parameter] = {}
    for base in reversed(lineage):
        for each in (d for d in code.definitions(base.file) if d.owner == base.name):
            kind, value = (each.node.child_by_field_name(own) for own in ("type", "right"))
            if each.name == "__init__":
                return None
            if each.kind == "field" and kind and "ClassVar" not in text_of(kind):
                own = Parameter(each.name, each.node, text_of(value) if value else "")
                fields[each.name] = replace(own, kind="keyword") if _BY_NAME.search(heads) else own
    return list(fields.values())


def with_argument(code: Codebase, file: str, arguments: Node, text: str) -> tuple[Edit, ...]:
    """Adds one with a keyword."""
    texts = list(map(text_of, parts(arguments)))
    texts.insert(len(texts) - any(own.startswith("**") for own in texts[-1:]), text)
    spans = list(map(span_of, parts(arguments)))
    return tuple(relisted(file, code.data(file), spans, texts, arguments.start_byte + 1))


def adjusted(
    code: Codebase, file: str, name: Node, called: Definition, call: Call | None
) -> Call | None:
    """Knows `Base.method(self, ...)`, and `partial(function, ...)`."""
    receiver = code.receiver(name)
    if call is None:
        whole = name.parent if receiver and name.parent else name
        given = whole.parent if whole.parent and whole.parent.type == "argument_list" else None
        outer = given.parent.child_by_field_name("function") if given and given.parent else None
        if given and outer and text_of(outer).endswith("partial") and parts(given)[0] == whole:
            return Call(given, tuple(map(code.argument, parts(given))), 1, True)
        return None
    if called.owner and text_of(name) == called.name and "method" not in decorators(called.node):
        holder = code.holder(file, receiver) if receiver else None
        return replace(call, skipped=int(bool(holder and holder.is_class)))
    return call
