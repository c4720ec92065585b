"""Settings for Hypothesis: the same few examples in every run, and no files in the checkout."""

from hypothesis import HealthCheck, settings
from hypothesis.configuration import set_hypothesis_home_dir

from tests.projects import CACHE

set_hypothesis_home_dir(CACHE / "regreen-dev" / "hypothesis")

quick = settings(
    derandomize=True,
    database=None,
    max_examples=60,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
