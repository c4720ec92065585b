"""What must never become an expectation: it differs from run to run, or is a secret or a crash."""

import re
import socket
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from regreen_experts.context.context import Context
from regreen_experts.core.patch import Change
from regreen_experts.core.sources import split_lines

_DAY = 86_400
_UNFIT = {
    "a memory address": r"\bat 0x[0-9a-fA-F]{6,}|\b0x(?:7f|c0)[0-9a-f]{8,}|\w@[0-9a-f]{7,8}\b",
    "a temporary path": r"regreen-copies-|pytest-of-|[/\\]tmp\w{8}\b|/var/folders/",
    "a crash": r"Traceback \(most recent call last\)|Internal Server Error|\bpanicked at\b"
    r"|\[object Object\]|\bNaN\b|\bundefined\b|\bInvalid Date\b|%!\w\(|is not a function"
    r"|Cannot read propert|object has no attribute|unsupported operand type|is not defined",
}


def unfit_values(context: Context, change: Change) -> Iterator[str]:
    """A value that the tests or the changed source spell out already is no accident."""
    before, lines = change.before or "", split_lines(change.before or "")
    hunks = change.hunks()
    added = "".join(line for hunk in hunks for line in hunk.lines)
    removed = "".join(line for hunk in hunks for line in lines[hunk.start : hunk.end])
    meant = written_lines(context)
    for what, pattern in (_UNFIT | _of_this_machine(context)).items():
        for found in re.findall(pattern, added):
            if added.count(found) > removed.count(found) and found not in meant:
                yield _reason(change, what)
    days = [date.today() + timedelta(step) for step in (-1, 0, 1)]
    marks = [*map(str, days), *(str(day.year) for day in days)]
    if any(re.search(rf"(?<![\d.]){mark}", added) and mark not in before + meant for mark in marks):
        yield _reason(change, "today's date")
    for number in set(re.findall(r"\b\d{10}(?:\d{3}){0,3}\b", added)):
        if abs(int(number[:10]) - time.time()) < _DAY and number not in before + meant:
            yield _reason(change, "the time")
    gate = context.gate()
    if any(added[start:end] not in before for start, end in gate.spans(added)):
        yield _reason(change, "a secret")


def written_lines(context: Context) -> str:
    """Those that the user's change brought into the source."""
    written = (own.hunks() for own in context.change.written.changes)
    return "".join(line for own in written for hunk in own for line in hunk.lines)


def _of_this_machine(context: Context) -> dict[str, str]:
    folders = (own for own in (context.index.sources.root, Path.home()) if len(own.parts) > 1)
    paths = (r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", str(own)))) for own in folders)
    host = socket.gethostname()
    found = {
        "a path on this machine": "|".join(rf"(?<![\w/.]){path}\b" for path in paths) or "(?!)"
    }
    return found | (
        {"this machine's name": re.escape(host)} if re.search(r"[-\d].{3}", host) else {}
    )


def _reason(change: Change, what: str) -> str:
    return f"It would write {what} into {change.file} as the expected value."
