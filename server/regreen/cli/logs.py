"""The file that `--log` names."""

import sys
from contextlib import nullcontext

from regreen.api import RegreenError

_MAX_BYTES = 50_000_000


def read_log(name: str | None) -> str:
    if name is None:
        return ""
    try:
        # Stdin stays open, as the command goes on to ask whether it is a terminal.
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise RegreenError(f"Can't read {name}: {error.strerror}.") from error
    if len(data) > _MAX_BYTES:
        raise RegreenError(f"{name} is over 50 MB. Give only the part that shows the failure.")
    if b"\0" in data[:1000]:
        raise RegreenError(f"{name} is not UTF-8 text. Save it in that encoding.")
    if not (log := data.decode("utf-8-sig", errors="replace")).strip():
        raise RegreenError(f"The log {name} is empty.")
    return log
