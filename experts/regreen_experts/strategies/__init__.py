"""The ways of proposing a fix. None of them decides a verdict.

A `Strategy` is a function of a job, a `Context` and an `AttemptLog`. From the cheapest up: `replay`
tries past fixes, `revert` takes back recent changes, `search` tries small edits, and
`ModelStrategy` asks a model. `Together` runs the last two side by side. `writing` serves the tasks.

    replay(job, context, log)
    if not log.is_settled:
        search(job, context, log)
"""
