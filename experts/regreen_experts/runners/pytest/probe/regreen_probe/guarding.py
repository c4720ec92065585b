"""Starts the guard inside Python, where the kernel does not watch this process."""

from __future__ import annotations

import functools
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from regreen_guard.audit import Guard


@functools.cache
def start() -> Guard | None:
    if "REGREEN_PROBE_GUARD" not in os.environ:
        return None
    from regreen_probe.connections import is_own

    sys.path.append(os.environ["REGREEN_PROBE_GUARDS"])
    from regreen_guard.audit import Guard
    from regreen_guard.rules import Rules

    sys.path.pop()
    guard = Guard(Rules(os.environ["REGREEN_PROBE_GUARD"]), is_own)
    sys.addaudithook(guard.audit)
    guard.guard_open()
    return guard
