"""What git's history shows that the user meant, and whether a patch goes against it.

`Undoing` finds a patch that takes back a change which is newer than the failing assertion.
`SlipsInTests` finds one that bends the source to a slip in the tests. Both read the `Timeline`.

    Undoing(context).in_text(patch)  # "It reverts your uncommitted change to Cart.total. ..."
"""
