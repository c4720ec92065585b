"""What the families need to know about one language, beside its syntax tree."""

from functools import cache

from msgspec import Struct


class Dialect(Struct, frozen=True, eq=False):
    """In a template, `@` stands for an expression."""

    typed: bool
    """Whether the compiler checks types, so that an edit must respect them."""
    strict: bool
    """Whether even numbers of two types don't mix."""
    test: str
    """The head of an `if`."""
    equal: str
    null: str
    empty: dict[str, str]
    """By kind, how to ask whether a value is empty."""
    zeros: dict[str, tuple[str, ...]]
    """What a guard may return, by a pattern for the function's result type."""
    throw: str
    """With `@` for the exception's class."""
    siblings: str
    """Names that are taken for one another: groups between commas."""
    wrappers: dict[str, dict[str, float]]
    """By kind, what may have been forgotten around a value."""
    rewrites: tuple[tuple[str, str, float], ...]
    """A pattern for a whole expression, what to put in its place, and the weight."""
    libraries: dict[str, str] = {}
    """The standard library's well-known names, by what must be imported for them."""


@cache
def siblings_of(dialect: Dialect, name: str) -> dict[str, float]:
    """The first two of a group are nearer to each other than to the rest."""
    found: dict[str, float] = {}
    for group in (group.split() for group in dialect.siblings.split(",")):
        for other in group if name in group else ():
            near = 1.0 if {name, other} == set(group[:2]) else 0.5
            found[other] = max(found.get(other, 0), near)
    found.pop(name, None)
    return found
