"""A project's git history: reads what changed, and commits a fix on a new branch.

`Git` reads commits and old files; with no repository it finds none. `History` gives a symbol's last
`Revision`. `historical_sources.py` is the project as it once was. `NewBranch` commits a patch
without touching the working tree.

    revision = History(index).before(symbol)  # Its text before its latest change, or None.
"""
