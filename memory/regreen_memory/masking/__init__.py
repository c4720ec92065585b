"""The one gate for secrets, which stands before everything that Regreen stores or sends.

A `Gate` finds secrets in two ways: by the real values that it was given (`values.py` says which
variables hold one, `occurrences.py` finds them however they are spelled or cut), and by shape
(`shapes.py`). It puts a mask in their place, and `masks.py` takes masks out of a fix again.

    gate = Gate(secrets_in([("DB_PASSWORD", "Tr0ub4dor")]))
    gate.masked("login failed for Tr0ub4dor")  # "login failed for [redacted]"
"""

from regreen_memory.masking.gate import Gate
from regreen_memory.masking.masks import MASK, REDACTED

__all__ = ["MASK", "REDACTED", "Gate"]
