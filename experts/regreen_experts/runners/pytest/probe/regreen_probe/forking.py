"""Does a piece of work in a fork, so that it leaves nothing behind in this process."""

from __future__ import annotations

import gc
import os
import sys
import traceback
from collections.abc import Callable

from regreen_probe import connections
from regreen_probe.channel import channel
from regreen_probe.drivers import close_pools


def is_connected() -> bool:
    """Two processes on one connection would read each other's replies. Pools are closed first."""
    if connections.open_connections():
        close_pools()
        return bool(connections.open_connections())
    return False


def in_fork(work: Callable[[], None]) -> int:
    """The fork's status."""
    if sys.platform == "win32":
        raise NotImplementedError
    if pid := os.fork():
        try:
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        except KeyboardInterrupt:
            # The fork was interrupted too, and is cleaning up.
            os.waitpid(pid, 0)
            raise
    leave = os._exit
    try:
        # A collection would touch, and so copy, every page of the parent.
        gc.freeze()
        channel.claim()
        channel.send({"event": "forked", "pid": os.getpid()})
        work()
    except BaseException:
        traceback.print_exc()
    finally:
        leave(0)
