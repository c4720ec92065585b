"""The variables and fields that a file declares, by the `variables` section of its queries."""

from collections import defaultdict
from collections.abc import Container

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.symbols.languages import language_for, parse, query
from regreen_experts.symbols.outline import text_of
from regreen_experts.symbols.text_cache import TextCache

FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "method_definition"}
    | {"arrow_function", "function_expression", "generator_function", "func_literal"}
    | {"method_declaration", "function_item", "closure_expression", "lambda_expression"}
    | {"constructor_declaration", "compact_constructor_declaration", "function_definition"}
)
_SCOPES = FUNCTIONS | (
    {"block", "statement_block", "constructor_body", "catch_clause", "match_arm", "switch_block"}
    | {"for_statement", "for_in_statement", "enhanced_for_statement", "for_expression"}
    | {"if_statement", "if_expression", "while_expression", "try_with_resources_statement"}
    | {"expression_case", "default_case", "type_case", "type_switch_statement", "switch_body"}
    | {"expression_switch_statement", "function_type", "method_elem", "method_signature"}
    | {"function_signature", "function_signature_item", "record_declaration"}
)
_OWNERS = frozenset(
    {"class_declaration", "abstract_class_declaration", "class", "interface_declaration"}
    | {"type_alias_declaration", "type_spec", "struct_item", "enum_item", "enum_declaration"}
    | {"record_declaration"}
)
_LOOPS = ("for_in_statement", "enhanced_for_statement", "for_expression", "range_clause")


class Variable(Struct, frozen=True):
    name: str
    kind: str
    """`local`, `parameter` or `field`."""
    type: str
    """As it is declared, if it is."""
    value: str
    """The code that gives its first value, if that is known."""
    owner: str
    """A field's class or struct."""
    start: int
    """The byte at which its name stands."""
    scope: range
    """The bytes in which it can be used."""
    is_global: bool


class Variables:
    def __init__(self, file: str, text: str) -> None:
        language = language_for(file)
        self.root = parse(language, text).root_node
        captures = query(language, "variables").captures(self.root)
        found = (_variable(kind, name) for kind, names in captures.items() for name in names)
        self.all = sorted(found, key=lambda variable: (variable.start, variable.kind))
        self.named: dict[str, list[Variable]] = defaultdict(list)
        for variable in self.all:
            self.named[variable.name].append(variable)

    def at(self, name: str, byte: int) -> Variable | None:
        """What a bare name means at a place. A field counts too, as it does in Java."""
        own = (v for v in self.named.get(name, ()) if byte in v.scope or byte == v.start)
        return max(own, key=lambda v: (v.kind != "field", v.scope.start), default=None)

    def field(self, name: str, owner: str = "") -> Variable | None:
        fields = [v for v in self.named.get(name, ()) if v.kind == "field"]
        return max(fields, key=lambda v: (v.owner == owner, bool(v.type)), default=None)

    def node_at(self, line: int, byte_column: int) -> Node:
        point = (line - 1, byte_column)
        return self.root.descendant_for_point_range(point, point) or self.root


variables_of = TextCache(Variables, 1_500_000)


def around(node: Node, types: Container[str]) -> Node | None:
    above = node.parent
    while above and above.type not in types:
        above = above.parent
    return above


def _variable(kind: str, name: Node) -> Variable:
    parent = name.parent or name
    declaration = parent
    if parent.type in ("expression_list", "member_expression"):
        declaration = parent.parent or parent
    typed = declaration.child_by_field_name("type")
    if not typed and parent.type == "variable_declarator" and parent.parent:
        typed = parent.parent.child_by_field_name("type")
    value = declaration.child_by_field_name("value") or declaration.child_by_field_name("right")
    is_own = declaration.type not in _LOOPS and "pattern" not in declaration.type
    starts = value.end_byte if value and "pattern" not in declaration.type else name.end_byte
    if value and value.type == "expression_list":
        names = [own for own in parent.named_children if own.type == "identifier"]
        value = (
            value.named_child(at) if (at := names.index(name)) < value.named_child_count else None
        )
    scope = around(name, _OWNERS if kind == "field" else _SCOPES)
    owner = scope.child_by_field_name("name") if scope and kind == "field" else None
    is_hoisted = kind == "field" or scope is None
    spelled = text_of(typed).lstrip(": ") if typed and "pattern" not in parent.type else ""
    return Variable(
        text_of(name),
        kind,
        "..." * parent.type.startswith("variadic") + (spelled if spelled != "var" else ""),
        text_of(value)[:200] if value and is_own else "",
        text_of(owner) if owner else "",
        name.start_byte,
        range(
            (scope.start_byte if scope else 0) if is_hoisted else starts,
            scope.end_byte if scope else 1 << 40,
        ),
        is_global=scope is None,
    )
