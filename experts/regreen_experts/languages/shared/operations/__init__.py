"""What the reading of a change as operations needs from every language.

A `Codebase` is one snapshot in one language. It lists `Definition`s and tells what a name is looked
up in, even a name that no longer exists. A `Difference` compares two of them, and pairs each old
definition with what became of it. `uses_of` finds the places that mean a definition.

    difference = Difference(old, new, ["shop/tax.py"])
    pair = difference.pairs[0]  # `add_tax` became `with_tax`
    uses_of(new, pair.new, pair.old.name)
"""
