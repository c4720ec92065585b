"""The live loop, which follows the user's edits. `round.py` opens with its diagram.

It tells its `News` as they come. `Knowledge` holds what is known of one snapshot, so that a repair
or a diagnosis need not find it out again.

    loop.follow(job, index, failing=[], tell=print)
"""
