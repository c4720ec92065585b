"""Says why tests are red, before any search for a fix.

Each cause is one file with a function `find`, which answers with a `Cause` or with nothing.
`explain` asks them in turn, and gives the later ones the `RecentChange`, which `breaking` finds by
running the failing tests on earlier states of the source.

    explain(job, context).cause.explanation  # "You renamed `add_tax` to `with_tax`; ..."
"""
