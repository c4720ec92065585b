"""Looks for a slip of one token in the lines that a change wrote.

A slip and a meant change both turn an old test red. What tells them apart is that one such edit
makes every test pass. `edits` lists the edits, `screening` tries them, and `intent` and `judging`
ask whether one that passes only undoes what the user decided.

    with_slips(job, context).change.slips[0].summary  # "Replace `a or b` with `a and b`"
"""
