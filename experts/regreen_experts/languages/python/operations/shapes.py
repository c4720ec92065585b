"""The shape of what a function returns: a tuple, a mapping, a record, or one value."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from regreen_experts.languages.python.names.scopes import within
from regreen_experts.languages.python.operations.calls import head_of
from regreen_experts.languages.python.operations.strings import class_named
from regreen_experts.languages.shared.operations.codebase import Codebase
from regreen_experts.languages.shared.operations.records import Definition
from regreen_experts.symbols import text_of
from regreen_experts.symbols.versions import bare, parts

Label = int | str


class Shape(Struct, frozen=True):
    kind: Literal["tuple", "mapping", "record", "value"]
    parts: dict[Label, str]
    """The code of each part, by its position, key or field. One value has the label 0."""
    name: str = ""
    """A record's class."""
    is_tuple: bool = False
    """Whether a record can be unpacked all the same."""
    is_many: bool = False
    """Whether it is the shape of each item of a list or a generator."""
    is_spread: bool = False
    """Whether a record is made from all that `parts[0]` of the old shape gave, in its order."""

    @property
    def title(self) -> str:
        titles = {"tuple": f"a tuple of {len(self.parts)}", "record": f"a `{self.name}`"}
        return titles.get(self.kind, "a dict" if self.kind == "mapping" else "one value")

    def reading(self, label: Label) -> str:
        """What follows a value of this shape to give a part."""
        forms = {"tuple": f"[{label}]", "mapping": f'["{label}"]', "record": f".{label}"}
        return forms.get(self.kind, "")


def shape_of(code: Codebase, function: Definition) -> Shape | None:
    """That of its last result, if the others agree or say nothing."""
    ends = [
        n for n in within(function.node) if n.type in ("return_statement", "yield") and parts(n)
    ]
    shapes = [
        replace(own, is_many=own.is_many or end.type == "yield")
        for end in ends
        if parts(end)[0].type != "none"
        for own in [_shape(code, function, parts(end)[0])]
    ]
    known = [each for each in shapes if each.kind != "value"]
    if len({(each.kind, each.name, *each.parts) for each in known}) > 1:
        return None
    return (known or shapes)[-1] if shapes else None


def _shape(code: Codebase, function: Definition, node: Node, depth: int = 0) -> Shape:
    node = bare(node)
    items = parts(node)
    if node.type in ("tuple", "expression_list") and not any("splat" in n.type for n in items):
        return Shape("tuple", dict(enumerate(map(text_of, items))))
    if (
        node.type == "dictionary"
        and items
        and all(re.match(r"""["']\w+["']:""", text_of(n)) for n in items)
    ):
        return Shape("mapping", {text_of(parts(n)[0])[1:-1]: text_of(parts(n)[1]) for n in items})
    if node.type in ("list_comprehension", "generator_expression", "list") and items:
        inner = _shape(code, function, items[0], depth)
        return replace(inner, is_many=True)
    if node.type == "call" and (record := _record(code, function.file, node)):
        return record
    if node.type == "identifier" and not depth:
        own = (n for n in within(function.node) if n.type == "assignment")
        values = [parts(n)[-1] for n in own if parts(n)[0].text == node.text]
        added = re.compile(rf"{text_of(node)}\.append\(")
        calls = [n for n in within(function.node) if n.type == "call" and added.match(text_of(n))]
        if len(values) == 1 and len(calls) == 1 and (given := parts(parts(calls[0])[-1])):
            return replace(_shape(code, function, given[0], 1), is_many=True)
        if len(values) == 1 and (inner := _shape(code, function, values[0], 1)).kind != "value":
            return inner
    return Shape("value", {0: text_of(node)})


def _record(code: Codebase, file: str, call: Node) -> Shape | None:
    name, given = text_of(parts(call)[0]), [code.argument(n) for n in parts(parts(call)[-1])]
    if name == "dict" and given and all(each.keyword for each in given):
        return Shape("mapping", {each.keyword: each.value for each in given})
    if not (owner := class_named(code, file, name)):
        return None
    made = next(iter(code.members(owner, "__init__")), owner)
    fields = [each.name for each in code.parameters(made) or ()]
    if not fields or not all(
        code.members(own, f) for f in fields for own in [owner] * (made != owner)
    ):
        return None
    values = {
        each.keyword or fields[min(at, len(fields) - 1)]: each.value
        for at, each in enumerate(given)
    }
    is_mapping = "TypedDict" in head_of(owner)
    return Shape(
        "mapping" if is_mapping else "record",
        {field: values.get(field, "") for field in fields},
        name,
        is_tuple="NamedTuple" in head_of(owner) or bool(code.members(owner, "__iter__")),
        is_spread=len(given) == 1 and given[0].text.startswith("*"),
    )


def relabelled(old: Shape, new: Shape) -> tuple[Shape, dict[Label, Label]] | None:
    """The old shape, made plain if the new one shows it, and the new label of each of its parts."""
    if old.is_many != new.is_many:
        return None
    if old.kind == "value" and new.kind != "value" and old.parts[0] not in new.parts.values():
        spread = next(iter(new.parts.values()))
        if new.is_spread and spread.startswith("**"):
            return Shape("mapping", new.parts, is_many=old.is_many), {own: own for own in new.parts}
        # Its callers will show whether it was a tuple.
        was = Shape("tuple", dict.fromkeys(range(len(new.parts)), ""), is_many=old.is_many)
        return (was, dict(enumerate(new.parts))) if new.kind != "tuple" else None
    labels: dict[Label, Label] = {}
    for label, text in old.parts.items():
        same = [
            own for own, value in new.parts.items() if value == text and own not in labels.values()
        ]
        if isinstance(label, str) and label in new.parts:
            labels[label] = label
        elif same:
            labels[label] = label if label in same else same[0]
    lost = [label for label in old.parts if label not in labels]
    spare = [label for label in new.parts if label not in labels.values()]
    if len(lost) == len(spare) and "value" not in (old.kind, new.kind):
        labels |= zip(lost, spare, strict=True)
    return (old, labels) if labels else None
