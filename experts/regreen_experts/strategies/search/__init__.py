"""Repair with no model: small edits at the suspect lines, screened in warm test processes.

The languages supply `Mutation`s, a `MutationQueue` hands them out with the likeliest first, and a
`Screener` keeps those that pass. The verifier ranks the survivors, and the best go to the log.

    search(job, context, log)
    log.best().candidate.summary  # "Change `-` to `+` in total"
"""

from regreen_experts.strategies.search.strategy import search

__all__ = ["search"]
