"""Tells a patch that only carries the user's change to more of its uses."""

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Patch
from regreen_experts.operations.recognising import finished_by


def carries_on(context: Context, patch: Patch) -> bool:
    return bool(finished_by(context.index, context.change, patch))
