"""What stands in for a secret or a home folder, and how a line of code gets its own back."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

REDACTED = "[redacted]"
MASK = re.compile(r"\[redacted(?:-\d+)?\]")

_HOLE = re.compile(rf"({MASK.pattern}|~(?=[/\\]))")
_HOMES = (
    r"(?<![\w.~)}-])/(?:home|Users)/[\w.@-]+(?=/)"
    r"|(?i:\b[a-z]:[\\/]{1,2}Users[\\/]{1,2}(?:[\w.@ -]{1,60}(?=[\\/])|[\w.@-]+))"
)


def numbered(number: int) -> str:
    """A mask that can be told from others, so that its secret can be put back."""
    return f"[redacted-{number}]"


def without_homes(text: str) -> str:
    return _homes(str(Path.home())).sub("~", text)


def hidden_in(masked: str, line: str) -> list[tuple[str, str]] | None:
    """Each mask of a stored line, with what `line` has in its place. None if it is another line."""
    first, *rest = _HOLE.split(masked) if "~" in masked or "[redacted" in masked else [masked]
    if not rest or not line.startswith(first):
        return [] if line == masked else None
    hidden, at = [], len(first)
    for count, (hole, text) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
        is_last = 2 * count == len(rest)
        end = len(line) - len(text) if is_last else line.find(text, at + 1)
        if end <= at or not line.startswith(text, end):
            return None
        if hole == "~" and without_homes(line[at : end + 1])[:-1] != "~":
            return None
        hidden.append((hole, line[at:end]))
        at = end + len(text)
    return hidden


def filled(lines: Sequence[str], hidden: Sequence[tuple[str, str]]) -> list[str] | None:
    """Stored lines with the `hidden` texts in place of their masks. None if that is a guess."""
    parts = [_HOLE.split(line) for line in lines]
    places = [(own, at) for own in parts for at in range(1, len(own), 2)]
    for hole in {own[at] for own, at in places}:
        wanted = [(own, at) for own, at in places if own[at] == hole]
        texts = [text for mask, text in hidden if mask == hole]
        if len(set(texts)) == 1 and len(wanted) < len(texts):
            texts = texts[: len(wanted)]
        if len(texts) == len(wanted):
            for (own, at), text in zip(wanted, texts, strict=True):
                own[at] = text
        elif hole != "~":
            return None
    return ["".join(own) for own in parts]


@cache
def _homes(home: str) -> re.Pattern[str]:
    own = [rf"(?<![\w.~-]){re.escape(home)}(?![\w-])"] if len(home) > 3 else []
    return re.compile("|".join([*own, _HOMES]))
