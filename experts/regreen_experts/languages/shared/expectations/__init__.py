"""Finds where a test's expected value is written, and writes another one there.

A language's `Assertions` (`interface.py`) lists the `Site`s of a file and reads its literals. The
rest is shared: `origins` follows a name to the literals that it may stand for, `fragments` works
out a new substring or pattern, and a `Reviser` changes only the part that differs, through
`strings` and `collections`.

    assertions = assertions_in(index, "tests/test_cart.py")
    edits = Reviser(assertions, comparison).edits()  # raises Declined, with the reason
"""
