"""The interfaces that a language's folder fills, and the code that several folders share.

`PatchChecks`, `EditRules` and `ReplyReader` are in the `interface.py` of `checks`, `edits` and
`replies`, beside the code that fills them from tree-sitter's tree. A folder builds on that,
as with `CHECKS = PatchChecks(Vocabulary(...))`. Nothing here imports a language's folder.
"""
