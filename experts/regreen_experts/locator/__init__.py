"""Ranks the functions and lines where the fault may be.

`sites_of` finds the places that the failing tests reach. Each of the `signals` gives every place a
`Clue`, and `rank` weighs those into `Suspect`s whose scores add up to 1. `grouping` sorts failures
by the cause that they seem to share.

    best = rank(context)[0]
    best.symbol.name, best.line, best.reasons
"""
