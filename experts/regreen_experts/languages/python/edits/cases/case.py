"""A special case, as a condition."""

from msgspec import Struct


class Case(Struct, frozen=True):
    holds: str
    fails: str
    """The opposite condition."""
    subject: str = ""
    """The value that it is about."""
