"""What every strategy offers."""

from collections.abc import Callable
from typing import Protocol

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.evidence.attempt import Attempt, Candidate, StrategyName

Verify = Callable[[Candidate], Attempt]
"""Runs the tests in fresh processes, and records the attempt for the repair's report."""


class Strategy(Protocol):
    @property
    def rung(self) -> StrategyName: ...

    def generate(self, job: Job, context: Context, verify: Verify) -> None:
        """Hand candidates to `verify` until one is `fixed`, or ideas or time run out."""
