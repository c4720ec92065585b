"""Proves a candidate with the project's tests, and is the only place that decides a verdict.

`Verifier` is the chain of checks for a repair, and `TaskVerifier` that for a task in words. `Proof`
runs the tests. `cheating` reads a patch's text, and `intent` holds it against git's history.
Strategies reach the verifier through an `AttemptLog`.

    attempt = Verifier(context).verify(job, Candidate(patch, "model", "Add the tax"))
    attempt.verdict  # "fixed", or else `attempt.reason` says why not
"""
