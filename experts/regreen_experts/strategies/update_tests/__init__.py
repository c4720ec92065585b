"""Brings tests in line with a change that the user meant.

The change is first carried to its remaining uses, and to the tests' `inputs`. `rounds` then runs
what still fails, and has its `expectations` and `snapshots` follow what it sees.
With a model, `rewriting` takes the rest.

    *_, offer = update_tests(job, context, model)
    offer.failures  # those that it could not update; `offer.reason` says why
"""
