"""Starts the tests as `python -m pytest` or the like would, for one run or as a warm worker."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def main() -> None:
    # As under the `pytest` program, a project's `random.py` must not stand in for Python's own.
    here = [] if getattr(sys.flags, "safe_path", False) else [sys.path.pop(0)]
    from regreen_probe.channel import channel
    from regreen_probe.limits import heed_interrupts, limit_memory
    from regreen_probe.places import PACKAGE, redirect_imports

    channel.open()
    limit_memory(channel.start["memory_mb"])
    heed_interrupts()
    redirect_imports()
    from regreen_probe import children, comparisons, drivers, failures, hiding

    kind = next(filter(_is_installed, channel.start["argv"]), None)
    if kind is None:
        channel.send({"event": "unusable", "problem": "has no pytest"})
        return
    start: Callable[[list[str]], None]
    if kind == "pytest" and (warm := channel.start["warm"]) and warm["live"]:
        from regreen_probe.live_plugin import start
    elif kind == "pytest":
        from regreen_probe.plugin import start
    elif kind == "drop":
        from regreen_probe.databases import drop_all as start
    else:
        from regreen_probe.discovery import start
    children.follow_children()
    drivers.watch()
    comparisons.recorder.start()
    hiding.hide_modules()
    sys.path[:0] = here
    try:
        start(channel.start["argv"][kind])
    except KeyboardInterrupt:
        pass
    except Exception as error:
        # An application is imported before its tests are, so that is where a fault in it shows.
        failure = failures.describe(PACKAGE, error, "collect")
        script = os.path.basename(sys.argv[0])
        if not failure["down"] and all(f["file"].endswith(script) for f in failure["frames"]):
            raise
        channel.send({"event": "uncollected", "failure": failure})
    channel.send({"event": "finished"})


def _is_installed(kind: str) -> bool:
    from importlib.util import find_spec

    return kind != "pytest" or find_spec("pytest") is not None


main()
