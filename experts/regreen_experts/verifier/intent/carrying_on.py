"""Tells a patch that only carries the user's change to more of its uses."""

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Patch


def carries_on(context: Context, patch: Patch) -> bool:
    return False
