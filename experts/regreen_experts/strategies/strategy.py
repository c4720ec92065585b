"""The shape that every strategy has."""

from collections.abc import Callable

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt, Candidate
from regreen_experts.verifier.attempt_log import AttemptLog

Strategy = Callable[[Job, Context, AttemptLog], None]
"""It hands candidates to the log, and returns when that is settled or ideas or time run out."""

Verify = Callable[[Candidate], Attempt]
