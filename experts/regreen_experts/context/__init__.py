"""All that a repair knows about the failures in hand, as one immutable record.

A `Context` starts with a snapshot and a session. Each step returns a copy with its findings added,
so any step, strategy or check takes the same argument. `Recollection` is memory's part of it, and
`Limits` says how hard to try. What was proposed goes into the verifier's `AttemptLog`.

    context = find_failures(job, Context(index, session), tests)
    context = with_suspects(traced(job, context))
    context.suspects[0].symbol.name  # "Cart.total"
"""
