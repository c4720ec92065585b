"""Finishes a change of the user's that has reached only some of its uses.

`finish` is the strategy for the source, and `finishings` gives the same edits with those in the
tests. `coverage_note` says which edits of the result no test covers.

    finish(job, context, log)
    coverage_note(job, context, log.best().candidate.patch)  # "No test covers the edit at ..."
"""

from regreen_experts.strategies.finish.coverage import coverage_note
from regreen_experts.strategies.finish.strategy import finish, finishings

__all__ = ["coverage_note", "finish", "finishings"]
