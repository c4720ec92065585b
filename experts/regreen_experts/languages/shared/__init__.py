"""The interfaces that a language's folder fills, and the code that several folders share.

`PatchChecks` and `ReplyReader` are in the `interface.py` of `checks` and `replies`, beside the
code that fills them from tree-sitter's tree; `edits` has the search's rules. A folder builds on it,
as with `CHECKS = PatchChecks(Vocabulary(...))`. Nothing here imports a language's folder.
"""
