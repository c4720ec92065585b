"""Notes from the user's own way from a failing test to a passing one.

`watching` follows each test through the runs that Regreen sees, and keeps a `State` between them.
When a test turns green, `OwnFix` makes a case of the `Difference` in the source, and a rejected
solution of each edit that was given up on the way.

    saw_tests(importer, folder, red_run)
    saw_tests(later_importer, folder, green_run)  # stores the case
"""
