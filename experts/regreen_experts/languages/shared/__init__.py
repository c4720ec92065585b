"""The interfaces that a language's folder fills, and the code that several folders share.

`PatchChecks`, `EditRules` and `ReplyReader` are in the `interface.py` of `checks`, `edits` and
`replies`, each beside an implementation that reads tree-sitter's tree. A folder builds on those,
as with `CHECKS = TreeChecks(Vocabulary(...))`. Nothing here imports a language's folder.
"""
