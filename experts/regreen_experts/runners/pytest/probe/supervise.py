"""Runs the probe on the far side of a wrapper, which passes on no variables and no signals.

The first line of stdin says where and how. The end of stdin ends everything that was started.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_GRACE_SECONDS = 3


def main() -> None:
    start = json.loads(sys.stdin.buffer.readline())
    variables = {**os.environ, **start["variables"]}
    here = os.path.dirname(os.path.abspath(__file__))
    for name, first in (("PYTHONPATH", here), ("PATH", os.path.dirname(sys.executable))):
        variables[name] = os.pathsep.join(filter(None, [first, variables.get(name)]))
    command = [sys.executable, "-m", "regreen_probe"]
    if sys.platform == "linux" and "REGREEN_PROBE_GUARD" in variables:
        launch = os.path.join(variables["REGREEN_PROBE_GUARDS"], "launch.py")
        command = [sys.executable, "-I", "-S", launch, variables["REGREEN_PROBE_GUARD"], *command]
    probe = subprocess.Popen(
        command,
        cwd=start["folder"],
        env=variables,
        stdin=subprocess.PIPE,
        start_new_session=True,
    )

    def send(number: int) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                probe.kill()
            else:
                os.killpg(probe.pid, number)

    kill = getattr(signal, "SIGKILL", signal.SIGTERM)

    def relay() -> None:
        assert probe.stdin is not None
        with suppress(OSError):
            for line in sys.stdin.buffer:
                probe.stdin.write(line)
                probe.stdin.flush()
        send(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            probe.wait(_GRACE_SECONDS)
        send(kill)

    threading.Thread(target=relay, daemon=True).start()
    status = probe.wait()
    send(kill)
    # The relay may be blocked on stdin, and would then stop an orderly exit.
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main()
