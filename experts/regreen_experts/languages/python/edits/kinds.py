"""A rough idea of an expression's type, which is enough to leave out most senseless edits."""

import builtins
import re
from collections.abc import Callable

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code

Kinds = frozenset[str]

BUILTINS = frozenset(dir(builtins))
METHODS = frozenset(name for kind in (str, list, dict, set) for name in dir(kind))
KEYWORDS = ("key", "reverse", "default", "start", "sep", "end", "maxsplit", "encoding", "flags")
ANY: Kinds = frozenset()
INTEGER = frozenset({"int"})
NUMBER = frozenset({"int", "float", "Decimal", "Fraction", "timedelta"})
FRACTIONAL = NUMBER - INTEGER
TEXT = frozenset({"str"})
BYTES = frozenset({"bytes", "bytearray"})
MAPPING = frozenset({"dict", "OrderedDict", "defaultdict", "Counter"})
SEQUENCE = frozenset({"list", "tuple", "deque"})
SET = frozenset({"set", "frozenset"})
LAZY = frozenset({"generator", "map", "filter", "zip", "range", "dict_keys", "dict_values"})
COLLECTION = SEQUENCE | SET | MAPPING | LAZY
SIZED = TEXT | BYTES | SEQUENCE | SET | MAPPING
PLAIN = NUMBER | SIZED | LAZY | {"bool", "NoneType"}
EMPTY = {"str": '""', "bytes": 'b""', "int": "0", "float": "0.0", "bool": "False", "list": "[]"}
EMPTY |= {"tuple": "()", "dict": "{}", "set": "set()", "NoneType": "None"}

_NODES = {
    "str": "string concatenated_string",
    "int": "integer",
    "float": "float",
    "bool": "true false not_operator comparison_operator",
    "NoneType": "none",
    "list": "list list_comprehension",
    "tuple": "tuple expression_list",
    "set": "set set_comprehension",
    "dict": "dictionary dictionary_comprehension",
    "generator": "generator_expression",
}
_CALLS = {
    "str": "str repr chr format join strip lstrip rstrip lower upper title replace decode sub"
    " ljust rjust center zfill group strftime capitalize casefold removeprefix removesuffix",
    "int": "int len ord index find rfind count floor ceil start end",
    "float": "float total_seconds sqrt log log10",
    "bool": "bool isinstance issubclass hasattr callable any all startswith endswith isdigit",
    "list": "list sorted split rsplit splitlines findall",
    "tuple": "tuple divmod partition rpartition groups",
    "bytes": "bytes encode",
    "dict": "dict groupdict",
    "set": "set frozenset",
    "generator": "map filter zip range reversed enumerate iter keys values items chain",
}
_OF_NODE = {node: kind for kind, nodes in _NODES.items() for node in nodes.split()}
_OF_CALL = {name: kind for kind, names in _CALLS.items() for name in names.split()}


def infer(code: Code, of: Callable[[Code], Kinds]) -> Kinds:
    if code.type == "string" and code.text[0] in "bB":
        return frozenset({"bytes"})
    if kind := _OF_NODE.get(code.type) or _OF_CALL.get(grammar.callee(code)):
        return frozenset({kind})
    match code.type:
        case "parenthesized_expression" | "unary_operator":
            return of(code.first)
        case "boolean_operator" | "conditional_expression":
            return of(code.first) | of(code.last)
        case "binary_operator":
            operator = code["operator"].text
            if operator == "/" and of(code.first) <= NUMBER:
                return frozenset({"float"})
            if operator == "%" and of(code.first) == TEXT:
                return TEXT
            both = of(code.first) | of(code.last)
            return both & SIZED or both or (NUMBER if operator in ("-", "//", "**") else ANY)
        case "subscript":
            whole = of(code["value"])
            return whole if code.last.type == "slice" else whole & TEXT
        case "call" if grammar.callee(code) in ("abs", "min", "max", "round", "sum"):
            return frozenset({"int", "float"})
    return ANY


def annotated(annotation: str) -> Kinds:
    """The types in an annotation, without those of the items."""
    text = re.sub(r"^(?:\w+\.)?(?:Optional|Union)\[(.*)\]$", r"\1", annotation.strip("'\""))
    names = re.findall(r"(\w+)(?:\[.*?\]+)?(?![\w.])", text)
    return frozenset(name.lower() for name in names if name.lower() in PLAIN)


def suits(found: Kinds, wanted: Kinds) -> float:
    """How well what is known of a value fits the types that an edit is meant for."""
    found -= {"NoneType"}
    if not wanted or found & wanted:
        return 1.0
    if not found:
        return factor("types:unknown")
    return 0.0 if found <= PLAIN else factor("types:object")


def agree(one: Kinds, other: Kinds) -> float:
    """How well a value could stand in for another."""
    one, other = one - {"NoneType"}, other - {"NoneType"}
    if not one or not other:
        return factor("types:either_unknown")
    if one & other:
        return 1.0
    related = any(one & group and other & group for group in (NUMBER, COLLECTION))
    return factor("types:related" if related else "types:unrelated")
