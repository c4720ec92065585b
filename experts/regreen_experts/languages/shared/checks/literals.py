"""Values that are written out in code, whatever their spelling."""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from tree_sitter import Node

from regreen_experts.symbols import text_of
from regreen_experts.symbols.tokens import STRINGS
from regreen_experts.symbols.versions import LITERAL_WRAPPERS, Version, bare, parts, walk

Value = str | float
Names = Mapping[str, Node]
"""What each of a patch's new names is set to."""

_TEXTS = STRINGS | {"char_literal", "rune_literal", "character_literal", "regex"}
_NUMBER = re.compile(r"(\w+_)?(integer|int|float|floating_point)(_literal)?|number")
_CONSTANTS = {"true": 1.0, "false": 0.0, "None": 0.0, "null": 0.0, "nil": 0.0, "undefined": 0.0}
_CONSTANTS |= {"True": 1.0, "False": 0.0}
_QUOTED = re.compile(r"""(?s)\w*#*(\"\"\"|'''|["'`/])(.*)\1#*[a-z]*""")
_BUILDERS = LITERAL_WRAPPERS | {
    "int",
    "float",
    "str",
    "bytes",
    "chr",
    "ord",
    "dict",
    "list",
    "tuple",
    "set",
}
_BUILDERS |= {"frozenset", "iter", "range", "reversed", "re", "regexp", "base64", "codecs", "json"}
_BUILDERS |= {"datetime", "date", "parseInt", "parseFloat", "atob", "JSON", "int64", "float64"}
_MEMBERS = ("attribute", "keyword_argument", "method_invocation", "scoped_identifier")
_NO_DATA = ("this", "self", "lambda", "arrow_function", "shorthand_property_identifier")
_EMPTY = re.compile(r"(vec!)?(\[\s*\]|\{\s*\}|\(\s*\))")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BINDINGS = frozenset(
    {"assignment", "default_parameter", "typed_default_parameter", "variable_declarator"}
    | {"const_spec", "var_spec", "short_var_declaration", "const_item", "static_item"}
    | {"let_declaration", "assignment_pattern", "required_parameter", "named_expression"}
)
_CHANGES = re.compile(r"augmented|update_|compound_|inc_|^assignment_(expression|statement)$")
_MOST_STEPS = 4


def scalar(node: Node) -> Value | None:
    """A string or number. Sums of them are worked out, and digits in quotes count as a number."""
    node = bare(node)
    text, inner = text_of(node), parts(node)
    if node.type in _TEXTS:
        found = _QUOTED.fullmatch(text)
        is_filled = any(part.type in ("interpolation", "template_substitution") for part in inner)
        return plain(found[2]) if found and not is_filled else None
    if _NUMBER.fullmatch(node.type):
        digits = re.sub(r"_|(?<=\d)_?([iuf](\d+|size)|[Ln])$", "", text)
        with suppress(ValueError, OverflowError):
            return float(int(digits, 0) if digits[1:2].isalpha() else digits.rstrip("fFdD"))
        return None
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if not node.type.startswith(("unary", "binary", "concatenated", "negative")):
        return None
    values = [scalar(part) for part in inner]
    numbers = [value for value in values if isinstance(value, float)]
    sign = next((text_of(child) for child in node.children if not child.is_named), "+")
    if sign == "+" and values and all(isinstance(value, str) for value in values):
        return "".join(map(str, values))
    if sign in _ARITHMETIC and len(numbers) == len(values) > 0:
        return float(_ARITHMETIC[sign](*[0.0, *numbers][-2:]))
    return None


def plain(text: str) -> Value:
    return float(text) if re.fullmatch(r"-?\d{1,30}(\.\d+)?", text) else text


def scalars(node: Node) -> Iterator[Value]:
    """All that are written anywhere in some code."""
    stack = [node]
    while stack:
        if (value := scalar(node := stack.pop())) is not None:
            yield value
        else:
            stack += reversed(parts(node))


def data_in(node: Node, names: Names, steps: int = _MOST_STEPS) -> list[Value] | None:
    """The values that an expression is built from; None if it reads a variable."""
    values: list[Value] = []
    stack = [node]
    while stack:
        own = stack.pop()
        if (value := scalar(own)) is not None:
            values.append(value)
        elif own.type in _NO_DATA:
            return None
        elif own.type == "property_identifier" and own.parent and own.parent.type == "pair":
            values.append(text_of(own))
        elif own.type != "identifier":
            stack += reversed(parts(own))
        elif text_of(own) in names and steps and not _is_member(own):
            if (more := data_in(names[text_of(own)], names, steps - 1)) is None:
                return None
            values += more
        elif not (_is_member(own) or _is_builder(own)):
            return None
    return values if values or _EMPTY.fullmatch(text_of(node)) else None


def _is_member(name: Node) -> bool:
    parent = name.parent
    if parent is None or parent.type not in _MEMBERS:
        return False
    return name == (parent.child_by_field_name("attribute") or parent.child_by_field_name("name"))


def _is_builder(name: Node) -> bool:
    """A type or a conversion, such as `Decimal` in `Decimal("1.5")`."""
    text = text_of(name)
    is_used = name.next_sibling is not None and text_of(name.next_sibling)[:1] in "(.:!"
    return is_used and (text in _BUILDERS or (text[0].isupper() and not text.isupper()))


def bindings(nodes: Iterable[Node]) -> Iterator[tuple[str, Node]]:
    for node in (node for node in nodes if node.type in _BINDINGS):
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if value is not None:
            name = node.child_by_field_name("name") or node.child_by_field_name("pattern")
            yield text_of(name or parts(node)[0]), value


def new_names(new: Version, known: set[str]) -> Names:
    """Those that are set once, and that the file did not have."""
    found = [(name, value) for name, value in bindings(new.nodes) if name not in known]
    times = Counter(name for name, _ in found)
    changes = (node for node in new.nodes if _CHANGES.search(node.type))
    times.update(text_of(part) for node in changes for part in parts(node)[:1])
    return {name: value for name, value in found if times[name] == 1}


def is_ordinary(value: Value) -> bool:
    """Whether any code might hold it, so that a test which has it too says nothing."""
    if isinstance(value, float):
        return value in (-1, 0, 1, 2)
    kinds = ("string", "number", "boolean", "function", "object", "undefined")
    return len(re.sub(r"\\.|\W", "", value)) < 2 or value in kinds


def is_round(number: float) -> bool:
    """Whether people choose such a number: 30, 0.25, 1500, 255 or 1024."""
    digits = re.sub(r"\D", "", f"{abs(number):.10f}").strip("0")
    is_binary = number.is_integer() and any(int(number + by).bit_count() == 1 for by in (0, 1))
    return len(digits) <= 2 or is_binary


def shape(node: Node) -> str:
    """The code with its values left out."""
    own = (each for each in walk(node) if each.type.endswith("identifier"))
    signs = (text_of(child) for child in node.children if not child.is_named)
    return " ".join([node.type, *map(text_of, own), *signs])


def shown(value: Value) -> str:
    return f'"{value[:60]}"' if isinstance(value, str) else f"{value:.15g}"
