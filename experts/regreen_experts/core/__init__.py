"""What every other part of the engine builds on: snapshots, patches, jobs and events.

`Sources` is a snapshot of the project's files, without what git ignores. A `Patch` holds `Change`s,
each tied to the text that it was made for. A `Job` carries a deadline, cancellation and events.
`RegreenError` has a message for the user. `git.py` runs git, and `stored.py` keeps JSON records.

    patch = Patch.of(sources, [Edit("cart.py", 30, 31, ">=")])
    patch.diff()  # A unified diff.
    patch.write(sources)  # All files or none.
"""
