"""Edit rules for languages with C's operators and curly brackets, from syntax and declared types.

A language's folder makes a `search.CurlyEdits` from its `Dialect`, which holds its tables and the
ways in which it differs, and from any rules of its own:

    EDITS = CurlyEdits("go", DIALECT, rules={"idioms": _idioms}, error_rules=(_errors,))

`families` has the rules that all of them get; each takes a `CurlySite`. `errors` answers a
compiler's message, and needs no suspect.
"""
