"""Reads the user's change as operations, and carries each to the uses that it missed.

`read` compares the source before the change with today's. Each reader, such as `renames` or
`signatures`, gives `Operation`s with their `Leftover`s. `carried` makes a patch of those, and
`blame` tells which of them a failure comes from. Nothing here runs a test.

    operation = read(index, change)[0]
    operation.did  # "renamed `add_tax` to `with_tax`"
    carried(index, change, is_sure)  # the patch for all the uses that are sure
"""
