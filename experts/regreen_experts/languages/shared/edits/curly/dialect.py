"""What the rules need to know about one language, beside its syntax tree."""

import re
from collections.abc import Callable

from msgspec import Struct

from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.symbols import Symbol


class Dialect(Struct, frozen=True, eq=False, kw_only=True):
    """In a template, `@` stands for an expression."""

    node_types: dict[str, str]
    """By a name in `grammar`, the language's own names for that type of node."""
    typed: bool
    """Whether the compiler checks types, so that an edit must respect them."""
    strict: bool
    """Whether even numbers of two types don't mix."""
    test: str = "if (@)"
    """The head of an `if`."""
    equal: str = "=="
    null: str = "null"
    is_nullable: Callable[[str], bool] = lambda spelled_type: False
    empty: dict[str, str]
    """By kind, how to ask whether a value is empty."""
    zeros: dict[str, tuple[str, ...]]
    """What a guard may return, by a pattern for the function's result type."""
    throw: str = ""
    """With `@` for the exception's class."""
    siblings: str
    """Names that are taken for one another: groups between commas."""
    wrappers: dict[str, tuple[str, ...]]
    """By kind, what may have been forgotten around a value. Each has a row of weights."""
    rewrites: tuple[tuple[str, str, str], ...]
    """A rule's id, a pattern for a whole expression, and what to put in its place."""
    results: dict[str, str] = {}
    """The type that a built-in function gives, or the functions of a standard module."""
    boilerplate: str = ""
    """A pattern for comparisons that are everywhere, and are seldom the slip."""
    unknown_name: str
    """A pattern for the errors about a name that is not defined. Its groups find the name."""
    libraries: dict[str, str] = {}
    """The standard library's well-known names, by what must be imported for them."""
    library_import: str = ""
    """The statement, with `{path}` and `{name}` to fill in."""
    project_import: Callable[[ParsedModule, Symbol], str] = lambda module, symbol: ""
    """The statement that gives a file one of the project's definitions."""
    imports_functions: bool = False
    """Whether a function of another file must be imported by name to be used without a prefix."""
    own_member: str = ""
    """How a method names a member of its object, where a bare name is a common slip."""
    has_implicit_this: bool = False
    """Whether a bare name can mean a field or a method."""
    has_tail_values: bool = False
    """Whether a block's last expression, with no semicolon, is its value."""
    has_while: bool = True
    converts_by_call: bool = False
    """Whether a type's name can be called, as in `int(x)`."""
    counts_unsigned: bool = False
    rejects_unused: bool = False
    """Whether an unused local variable or import is an error."""
    is_mutable: Callable[[str], bool] = lambda head: not re.search(r"\b(const|final)\b", head)
    """By what stands before a variable's name on the line that declares it."""
    float_zero: str = "0"
    increment: str = "++"
    indent: str = "    "
    """For a file that shows none."""
    semicolon: Callable[[str], str] = lambda text: ";"
    quote: Callable[[str], str] = lambda text: '"'
