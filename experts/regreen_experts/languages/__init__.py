"""One folder for each language, and `shared` for what several of them do alike.

A folder has `syntax.py` with `syntax.scm`, which is enough for the index. Repairs also need its
`checks`, `edits` and `replies`; `names` (imports) and `tracing` (exact coverage) are optional.
The rest of the engine reaches a folder through its `Adapter`:

    adapter_of("cart.go").checks.cheat(sources, change)
"""
