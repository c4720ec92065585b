"""The shapes that the grammars share, by the names that `Dialect.node_types` gives them."""

import re

from regreen_experts.languages.shared.edits import NOTHING, Code
from regreen_experts.symbols.variables import FUNCTIONS, Variable

STRINGS = ("string", "template_string")
LITERALS = ("number", *STRINGS, "character", "boolean", "null")
CALLS = ("call_expression", "method_invocation", "new_expression", "object_creation_expression")
CASTS = ("cast_expression", "type_cast_expression", "as_expression", "type_conversion_expression")
ASSIGNMENTS = ("assignment_expression", "assignment_statement")
UPDATES = ("update_expression", "update_statement")
LOOPS = ("for_statement", "loop")
BLOCKS = ("block", "statement_list", "switch_case", "switch_default")
VALUES = ("identifier", "member", *CALLS, "index", "binary_expression")
ORDERS, EQUALITIES = ("<", "<=", ">", ">="), ("==", "!=", "===", "!==")
LOGICAL = ("&&", "||")
NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
LENGTH = re.compile(r"\b(len|length|size)\b")

_LEVELS = ("?? ||", "&&", "== != === !== < <= > >= in instanceof", "| ^ & &^ << >> >>>", "+ -")
_SIGN, _ATOM = 9, 10
_PATH = re.compile(r"[\w$#]+(?:(?:\??\.|::)[\w$#]+)*")
_NO_VALUE = ("name", "field", "property", "key", "label", "macro", "pattern", "type", "path")


def bare(code: Code) -> Code:
    while code.type == "parenthesized_expression" or (
        code.type in ("expression_list", "expression_statement") and len(code.parts) == 1
    ):
        code = code.first
    return code


def operator(code: Code) -> Code:
    """The sign of a binary, unary, assigning or updating expression."""
    signs = (c for c in code.children if not (c.named or c.type.endswith("comment")))
    return code["operator"] or next(signs, NOTHING)


def name_of(code: Code) -> Code:
    """The last name of a member, or of what a call calls."""
    if code.type in CALLS and code.type != "method_invocation":
        return name_of(code["function"] or code["constructor"] or code["type"])
    if code.type in ("generic_function", "generic_type"):
        return name_of(code.first)
    return code["property"] or code["field"] or code["name"] or code


def receiver(code: Code) -> Code:
    """What stands before the dot of a member or a call."""
    code = code["function"] if code.type == "call_expression" else code
    if code.type not in ("member", "method_invocation"):
        return NOTHING
    return code["object"] or code["operand"] or code["value"] or code["path"]


def is_receiver(code: Code) -> bool:
    return receiver(code.parent) is code


def arguments(call: Code) -> list[Code]:
    return call["arguments"].parts if call["arguments"].text.startswith("(") else []


def is_path(code: Code) -> bool:
    return _PATH.fullmatch(code.text) is not None


def is_target(code: Code) -> bool:
    code = code.parent if code.parent.type == "expression_list" else code
    return (code.role == "left" and code.parent.type != "binary_expression") or (
        code.parent.type in UPDATES
    )


def is_value(code: Code) -> bool:
    """Whether an expression is read, other than by being called, and may give way to another."""
    parent = code.parent
    if code.role in (*_NO_VALUE, "function", "constructor", "parameter") or is_target(code):
        return False
    is_pattern = re.search("pattern|parameter|statement_list|method_ref", parent.type)
    if parent.role == "key" or is_pattern:
        return code.role == "value"
    return parent.type not in (
        *("expression_statement", "token_tree", "shorthand_field_initializer", "go_statement"),
        *("defer_statement", "break_statement", "continue_statement", "labeled_statement"),
        *("switch_label", "resource", "method_reference"),
    )


def is_tested(code: Code) -> bool:
    """Whether it is a condition, or an operand of `&&` or `||`."""
    while code.parent.type == "parenthesized_expression":
        code = code.parent
    parent = code.parent
    return (
        code.role == "condition"
        or (parent.type == "binary_expression" and operator(parent).text in LOGICAL)
        or (parent.type == "for_statement" and not code.role)
    )


def decides(code: Code) -> bool:
    """Whether `a || b` is a condition or a result, and no default value."""
    while code.parent.type in ("binary_expression", "parenthesized_expression"):
        code = code.parent
    return code.role == "condition" or code.parent.type in ("return_statement", "arrow_function")


def is_negation(code: Code) -> bool:
    return code.type == "unary_expression" and code.text.startswith("!")


def is_comparison(code: Code) -> bool:
    return code.type == "binary_expression" and operator(code).text in (*ORDERS, *EQUALITIES)


def is_local(variable: Variable) -> bool:
    """A parameter is, too."""
    return variable.kind != "field" and not variable.is_global


def function_of(code: Code) -> Code:
    return code.inside(*FUNCTIONS)


def statements(block: Code) -> list[Code]:
    block = block.first if block.first.type == "statement_list" else block
    own = (part for part in block.parts if part.role != "value" and part.type != "switch_label")
    return list(own) if block.type in BLOCKS else []


def statement_of(code: Code) -> Code:
    while code.parent and code.parent.type not in BLOCKS:
        code = code.parent
    return code


def is_in_loop(code: Code) -> bool:
    """Whether a `break` there has a loop to leave."""
    return code.inside(*LOOPS, function_of(code).type).type in LOOPS


def leaves_early(statement: Code) -> bool:
    return re.match(r"(return|throw|break|continue|panic|goto)\b", statement.text) is not None


def sign_level(sign: str) -> int:
    found = (at for at, signs in enumerate(_LEVELS, 2) if sign in signs.split())
    return next(found, 8 if sign == "**" else 7)


def level(code: Code) -> int:
    """How tightly an expression binds."""
    if code.type == "binary_expression":
        return sign_level(operator(code).text)
    if code.type in ("unary_expression", "await_expression", "reference_expression", *CASTS[:2]):
        return _SIGN - (code.type == "type_cast_expression")
    is_atom = code.type in (*VALUES, *LITERALS, "parenthesized_expression", "this", "self")
    return _ATOM if is_atom or code.type in ("try_expression", "array", "regex") else 0


def text_level(text: str) -> int:
    """The same for code that is only text. When in doubt it is low, which costs parentheses."""
    flat, before = re.sub(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`""", "s", text), ""
    while flat != before:
        flat, before = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", "s", flat), flat
    if re.search(r"\s\?\s|=>|\s=\s|\w\.\.", flat):
        return 0
    signs = re.findall(r"(?<=[\w\s])(?:\?\?|[-+*/%&|^<>=!]+|\b(?:in|instanceof|as)\b)", flat)
    is_prefixed = re.match(r"[-+!*&^~]|\w+\s+\w", flat) and not flat.startswith("new ")
    return min(map(sign_level, signs), default=_SIGN if is_prefixed else _ATOM)


def needed_level(code: Code) -> int:
    """How tightly what stands in its place must bind."""
    parent = code.parent
    if parent.type == "binary_expression":
        own = level(parent)
        # The languages differ on bit operators, and JavaScript won't mix `??` with `||`.
        is_odd = operator(parent).text in ("??", "**", *_LEVELS[3].split())
        return _ATOM if is_odd else max(3, own + (code.role == "right" or own == 4))
    if parent.type in ("unary_expression", "await_expression", "reference_expression", *CASTS[:3]):
        return _SIGN
    is_first = parent.first is code and parent.start == code.start
    is_suffixed = parent.type in ("member", *CALLS, "index", "slice_expression", "try_expression")
    if is_first and (is_suffixed or parent.type.startswith(("non_null", "type_assertion"))):
        return _ATOM
    return 2 if parent.type in ("ternary_expression", "range_expression") else 0


def tight(text: str, needed: int = _ATOM) -> str:
    return f"({text})" if text_level(text) < needed else text


def filled(template: str, text: str) -> str:
    """A template with an expression for its `@`, in parentheses where it needs them."""
    stands_alone = re.search(r"(\(|, |^if )@(\)|,|$)", template)
    return template.replace("@", text if stands_alone else tight(text))
