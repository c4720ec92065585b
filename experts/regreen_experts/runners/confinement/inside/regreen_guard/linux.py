"""Runs a command under Landlock and the supervisor, and ends as the command did."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import _thread
import os
import sys

from regreen_guard import kernel, landlock, seccomp
from regreen_guard.rules import VARIABLE, Rules
from regreen_guard.supervisor import Supervisor

_NOT_STARTED = 126


def launch(file: str, command: list[str]) -> None:
    rules, started = Rules(file), _thread.allocate_lock()
    own = rules.paths("own")
    found: dict[str, int] = {}

    def start() -> None:
        """The restrictions are this thread's, and so the supervisor's threads stay free."""
        try:
            found.update(
                _start(rules, command, own + rules.paths("private") + rules.paths("shared"))
            )
        except OSError as error:
            _give_up(f"Can't start {command[0]} confined: {error.strerror}.")
        started.release()

    def supervise() -> None:
        try:
            seccomp.serve(found["listener"], Supervisor(rules, found["pid"]).answer)
        except BaseException as error:
            # With nobody to answer them, the calls fail.
            _give_up(f"The supervisor of {command[0]} failed: {error!r}")

    if rules.given["views"]:
        from regreen_guard import mounts

        try:
            mounts.show(rules.given["views"], own)
        except OSError as error:
            _give_up(f"Can't show the private copy of a folder: {error.strerror}.")
    kernel.adopt_orphans()
    # An interrupt goes to the whole group, and the command needs its calls answered to clean up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    started.acquire()
    _thread.start_new_thread(start, ())
    started.acquire()
    if "listener" in found:
        _thread.start_new_thread(supervise, ())
    os.close(0)
    _end_like(found["pid"])


def _start(rules: Rules, command: list[str], writable: list[str]) -> dict[str, int]:
    # Python adds to its own environment as it starts.
    with open("/proc/self/environ", "rb") as given:
        entries = [entry.partition(b"=") for entry in given.read().split(b"\0")]
    environment = {name: value for name, _, value in entries if name}
    found = {}
    kernel.forgo_privileges()
    for layer in rules.given["layers"]:
        try:
            if layer == "landlock" and rules.enforces:
                landlock.restrict(writable)
            elif layer == "seccomp":
                found["listener"] = seccomp.hold_calls()
        except OSError:
            # Behind a wrapper, what the kernel has is not known before.
            if VARIABLE.encode() not in environment or not rules.given["is_far"]:
                raise
    if "listener" in found:
        environment.pop(VARIABLE.encode(), None)
    usual = (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ)
    return found | {"pid": os.posix_spawnp(command[0], command, environment, setsigdef=usual)}


def _end_like(pid: int) -> None:
    while (ended := os.wait())[0] != pid:
        pass
    status = os.waitstatus_to_exitcode(ended[1])
    if status < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _give_up(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
    os._exit(_NOT_STARTED)
