"""A file of JSON objects, one a line, that another program may still be writing."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from regreen_experts.core.errors import RegreenError

MAX_FILE_BYTES = 500_000_000
MAX_LINES = 200_000
MAX_LINE_BYTES = 10_000_000
MAX_DEPTH = 100
MAX_PARTS = 200_000
"""Strings and brackets in one line."""

_PART = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)


def lines_of(path: Path) -> Iterator[bytes]:
    """A line over the limit is cut short just beyond it."""
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise RegreenError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
        for _ in range(MAX_LINES):
            if not (line := file.readline(MAX_LINE_BYTES + 1)):
                return
            rest = line
            while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
                rest = file.readline(MAX_LINE_BYTES + 1)
            yield line + b"\n" if rest is not line and rest.endswith(b"\n") else line
        if file.read(1):
            raise RegreenError(f"it has over {MAX_LINES:,} lines")


def object_in(line: bytes) -> dict[str, Any]:
    """Empty for a blank line. A RegreenError says what is wrong with it."""
    if len(line) > MAX_LINE_BYTES:
        raise RegreenError(f"it is over {MAX_LINE_BYTES // 10**6} MB")
    _check_shape(line)
    try:
        # A writer that cuts a string short may leave half an emoji, which msgspec refuses.
        found = json.loads(line.decode("utf-8-sig").strip() or "{}")
    except UnicodeError:
        raise RegreenError("it is not UTF-8") from None
    except ValueError:
        found = None
    if not isinstance(found, dict):
        raise RegreenError("it is not a JSON object")
    return found


def _check_shape(line: bytes) -> None:
    """Before it is parsed, as a megabyte of brackets takes a hundred in memory."""
    if line.count(b"[") + line.count(b"{") <= MAX_DEPTH:
        return
    depth = 0
    for count, part in enumerate(_PART.finditer(line), 1):
        depth += bool(part[1]) - bool(part[2])
        if depth > MAX_DEPTH:
            raise RegreenError(f"it is nested over {MAX_DEPTH} deep")
        if count > MAX_PARTS:
            raise RegreenError(f"it has over {MAX_PARTS:,} strings and brackets")
