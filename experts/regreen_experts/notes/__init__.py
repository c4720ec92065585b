"""The bridge to memory, which knows no code: it turns symbols, failures and patches into notes.

`anchors` ties a note to a symbol and follows it through moves. `failures` and `logs` make queries.
`diffs` stores a patch in a note, and `replay` and `adapting` make patches of one again.
`recollection` is the recall step of a repair.

    context = with_recollection(memory, context)
    context.advice  # ("Rule: Money is in cents.", ...)
"""
