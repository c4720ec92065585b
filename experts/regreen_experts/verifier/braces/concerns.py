from collections.abc import Sequence

from regreen_experts.core.patch import Change
from regreen_experts.evidence.results import Failure
from regreen_experts.languages.shared.checks import concerns


def concerns_in(failures: Sequence[Failure], change: Change) -> list[tuple[float, str]]:
    return [(each.weight, each.reason) for each in concerns.concerns_in(failures, change)]
