"""The strategies that each cause calls for, the cheapest first."""

import math

from msgspec import Struct

from regreen_experts.evidence.cause import Cause, CauseName
from regreen_experts.strategies.finish import finish
from regreen_experts.strategies.mend import mend
from regreen_experts.strategies.put_back import put_back
from regreen_experts.strategies.replay import replay
from regreen_experts.strategies.revert import revert
from regreen_experts.strategies.strategy import Strategy


class Plan(Struct, frozen=True):
    strategies: tuple[Strategy, ...] = ()
    """With none, no edit to the source is an answer, and nothing is even traced."""
    search_seconds: float = 0.0
    """For the search that follows them. Unless it is 0, a model is asked too."""
    may_split: bool = False
    """Whether its failures may need separate fixes."""


_ANY = Plan((replay, mend, finish, revert, put_back), math.inf, may_split=True)
_PLANS: dict[CauseName, Plan] = {
    "bug": _ANY,
    "unknown": _ANY,
    "missing_code": Plan((replay,), math.inf, may_split=True),
    # The search can only mend a slip in the new lines, and those come early.
    "unfinished_change": Plan((finish, replay, mend, revert), 10.0),
    # Any edit that passes goes against the change, unless it mends a slip, and those come early.
    "changed_behaviour": Plan((replay, mend, finish, revert, put_back), 5.0),
}


def plan_for(cause: Cause | None) -> Plan:
    if cause is None:
        return _ANY
    if cause.name == "environment" and (cause.fixes or cause.wants_edit):
        return Plan((mend, replay), math.inf if cause.wants_edit else 0.0)
    return _PLANS.get(cause.name, Plan())
