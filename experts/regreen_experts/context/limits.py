"""How hard a repair tries, apart from its time budget."""

from msgspec import Struct

from regreen_experts.runners.session import SLOW_SECONDS


class Limits(Struct, frozen=True):
    repeats: int = 8
    """How often the failing tests are run again to see whether they are flaky."""
    slow_seconds: float = SLOW_SECONDS
    """A suite that takes longer runs only for a fix that has passed the tests near it."""
    bisects: bool = True
    """Whether to look through the history for the commit that broke a test."""
    suite_runs: int = 3
    """How many fixes for one group of failures get a run of a slow suite."""
    model_rounds: int = 3
    """How often a model is asked a narrow question."""
    model_steps: int = 30
    """The replies of a model that works with tools."""
    model_submissions: int = 8
    near_miss_seconds: float = 5.0
    """For the search around each of a model's wrong answers."""
