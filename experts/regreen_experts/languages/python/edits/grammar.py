"""Python's node names and precedence."""

import re
from functools import lru_cache

from regreen_experts.languages.python.syntax import COMPREHENSIONS, PYTHON
from regreen_experts.languages.shared.edits import NOTHING, Code
from regreen_experts.symbols import parse

TUPLE, CHOICE, OR, AND, NOT, COMPARISON = range(6)
SUM, PRODUCT, SIGN, POWER, ATOM = range(10, 15)
BINARY = {"|": 6, "^": 7, "&": 8, "<<": 9, ">>": 9, "+": SUM, "-": SUM, "**": POWER}
BINARY |= dict.fromkeys(("*", "/", "//", "%", "@"), PRODUCT) | {"or": OR, "and": AND}
_LEVELS = {
    "expression_list": TUPLE,
    "named_expression": TUPLE,
    "yield": TUPLE,
    "lambda": CHOICE,
    "conditional_expression": CHOICE,
    "not_operator": NOT,
    "comparison_operator": COMPARISON,
    "unary_operator": SIGN,
    "await": POWER,
}
LITERALS = frozenset({"integer", "float", "string", "concatenated_string", "true", "false", "none"})
DISPLAYS = ("list", "tuple", "set", "dictionary")
OPERATIONS = ("binary_operator", "comparison_operator", "boolean_operator")
EXPRESSIONS = LITERALS.union(
    (*COMPREHENSIONS, *DISPLAYS, *OPERATIONS, "identifier", "attribute", "subscript", "call"),
    ("not_operator", "unary_operator", "conditional_expression", "await"),
)
EXITS = ("return_statement", "raise_statement", "continue_statement", "break_statement")
LOOPS = ("for_statement", "while_statement")
DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
CHANGES = ("call", "assignment", "augmented_assignment", "delete_statement")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")
_NAME = re.compile(r"[\w.]+")


def parsed(text: str) -> Code:
    return Code(parse(PYTHON, text).root_node, {}, NOTHING)


def level(code: Code) -> int:
    """How tightly an expression binds."""
    if code.type in ("binary_operator", "boolean_operator"):
        return BINARY[code["operator"].text]
    return _LEVELS.get(code.type, ATOM)


@lru_cache(maxsize=16384)
def level_of(text: str) -> int:
    if _NAME.fullmatch(text):
        return ATOM
    outer = parsed(f"({text})").first
    return TUPLE if outer.type == "tuple" else level(outer.first)


def needed_level(code: Code) -> int:
    """How tightly whatever stands in this place must bind."""
    parent = code.parent
    if code.role in ("object", "function") or (parent.type, code.role) == ("subscript", "value"):
        return ATOM
    match parent.type:
        case "binary_operator":
            return level(parent) + ((code.role == "right") != (level(parent) == POWER))
        case "boolean_operator" | "not_operator" | "unary_operator":
            return level(parent)
        case "comparison_operator" | "list_splat" | "dictionary_splat":
            return COMPARISON + 1
        case "conditional_expression" if code is not parent.last:
            return OR
        case "for_in_clause" | "if_clause":
            return OR
        case "await":
            return ATOM
    return TUPLE


def tight(text: str, needed: int = ATOM) -> str:
    """`text`, in parentheses if it would otherwise fall apart."""
    return text if needed == TUPLE or level_of(text) >= needed else f"({text})"


def bare(code: Code) -> Code:
    while code.type == "parenthesized_expression":
        code = code.first
    return code


def operands(code: Code, operator: str) -> list[Code]:
    """The links of a chain such as `a and b and c`."""
    code = bare(code)
    if code.type == "boolean_operator" and code["operator"].text == operator:
        return [*operands(code.first, operator), *operands(code.last, operator)]
    return [code] if code else []


def negated(code: Code) -> str:
    code = bare(code)
    if code.type == "not_operator":
        return bare(code.first).text
    if code.type == "comparison_operator" and len(code.parts) == 2:
        operator = code["operators"]
        if operator.type in _OPPOSITES:
            return code.with_part(operator, _OPPOSITES[operator.type])
    return f"not {tight(code.text, NOT)}"


_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in", "is": "is not"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}


def is_target(code: Code) -> bool:
    """Whether a name, attribute or item is being assigned."""
    parent = code.parent
    if parent.type in _PATTERNS or parent.type == "as_pattern_target":
        return True
    return (code.role == "left" and parent.type in _BINDERS) or (
        parent.type == "named_expression" and code.role == "name"
    )


_BINDERS = ("assignment", "augmented_assignment", "for_statement", "for_in_clause")
_NO_VALUES = frozenset(
    {"parameters", "lambda_parameters", "typed_parameter", "dictionary_splat_pattern"}
    | {"dotted_name", "aliased_import", "global_statement", "nonlocal_statement"}
    | {"concatenated_string", "delete_statement"}
)


def is_value(code: Code) -> bool:
    """Whether it is an expression whose value is read."""
    return (
        code.type in EXPRESSIONS
        and code.role not in ("attribute", "name")
        and code.parent.type not in _NO_VALUES
        and not is_target(code)
        and not is_docstring(code)
    )


def is_docstring(code: Code) -> bool:
    return code.type == "string" and is_statement(code)


def is_statement(code: Code) -> bool:
    return code.parent.type in ("block", "module")


def opens(statement: Code) -> bool:
    """Whether it is the first of its block, but for a docstring."""
    above = statement.sibling(-1)
    return not above or is_docstring(above)


def opening(function: Code) -> Code:
    """Its first statement, but for a docstring."""
    return next((code for code in function["body"].parts if not is_docstring(code)), NOTHING)


def statement_of(code: Code) -> Code:
    """The statement or clause whose own lines hold it."""
    while code and not is_statement(code) and code.type not in _CLAUSES:
        code = code.parent
    return code


_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause")


def body_of(code: Code) -> Code:
    return next((part for part in code.parts if part.type == "block"), NOTHING)


def header(statement: Code) -> list[Code]:
    """A statement's nodes, without those of the blocks and clauses under it."""
    if not body_of(statement):
        return list(statement.walk())
    own = (part for part in statement.parts if part.end <= body_of(statement).start)
    return [code for part in own for code in part.walk()]


def is_condition(code: Code) -> bool:
    """Whether it is the whole test of a branch, a loop or a filter."""
    parent = code.parent
    if parent.type == "parenthesized_expression":
        return is_condition(parent)
    return (
        code.role == "condition"
        or parent.type == "if_clause"
        or (parent.type == "conditional_expression" and code is parent.parts[1])
    )


def is_tested(code: Code) -> bool:
    """Whether only its truth matters."""
    parent = code.parent
    if parent.type in ("boolean_operator", "parenthesized_expression"):
        return is_tested(parent)
    return parent.type == "not_operator" or is_condition(code)


def is_list_of_types(code: Code) -> bool:
    return statement_of(code).type == "except_clause" or (
        callee(code.parent.parent) in ("isinstance", "issubclass") and code is code.parent.last
    )


def callee(call: Code) -> str:
    """The last name of what a call calls."""
    function = call["function"]
    return function["attribute"].text if function.type == "attribute" else function.text


def receiver(call: Code) -> Code:
    return call["function"]["object"]


def arguments(call: Code) -> list[Code]:
    listed = call["arguments"]
    return listed.parts if listed.type == "argument_list" else [listed] if listed else []


def positional(call: Code) -> list[Code]:
    return [a for a in arguments(call) if a.type not in ("keyword_argument", "dictionary_splat")]


def parameter_name(parameter: Code) -> str:
    """With its stars."""
    return re.split(r"[:=]", parameter.text)[0].strip()


def names_in(code: Code) -> set[str]:
    return {name.text for name in code.find("identifier") if name.role not in ("attribute", "name")}


def is_path(code: Code) -> bool:
    """Whether it is a name, or attributes of one."""
    return code.type == "identifier" or (code.type == "attribute" and is_path(code["object"]))
