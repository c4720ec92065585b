"""Python, the one language whose tests Regreen traces from inside their process.

`syntax.PYTHON` tells the index how to read it, and `names` resolves a name by Python's scopes.
`tracing` ties work at import to failures, `edits` are guided by the values that a test saw,
`replies` reads a model's code, and `checks` knows doctests and unbound names:

    adapter_of("cart.py").checks.unsound(change)
"""
