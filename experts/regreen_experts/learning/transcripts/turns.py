"""A transcript's lines as what was said in this project, with the noise taken out."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.learning.transcripts.jsonl import lines_of, object_in
from regreen_memory.masking import Gate
from regreen_memory.notes.fields import moment

_MOST_CHARACTERS = 40_000
_ERROR_CHARACTERS = 300
_MOST_ERRORS = 10
_ID = re.compile(rb'"uuid" *: *"([\w-]{1,100})"')
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary")
_WRAPPED = re.compile(
    r"(?s)<(system-reminder|(?:local-)?command-[\w-]+|bash-\w+|ide_\w+|task-notification"
    r"|user-prompt-submit-hook)>.*?(?:</\1>|\Z)|\[(?:Request interrupted|Image)[^\][]*\]"
)
_LONG_CODE = re.compile(r"(?m)^(```.*\n(?:(?!```).*\n){12})(?:(?!```).*\n)+")
_FILLER = re.compile(
    r"(?i)(?:ok(?:ay)?|yes|yeah|sure|thanks?|thank you|go (?:on|ahead)|continue|proceed|done|lgtm"
    r"|great|no response requested|好的?|继续|谢谢)\W*"
    r"|(?:(?:now|next|first),? )?(?:let me|let's|I'll) [^.\n]{0,100}[.:]?"
)

Speaker = Literal["User", "Assistant", "Tool error"]


class Cursor(Struct, frozen=True):
    lines: int = 0
    digest: str = ""
    """Of those lines. If it differs, the file is another one now."""


class Turn(Struct, frozen=True):
    """One line of the file."""

    said: tuple[tuple[Speaker, str], ...]
    after: Cursor
    id: str = ""
    time: datetime | None = None
    fault: str = ""
    """Why the line can't be read."""


class Unread(Struct, frozen=True):
    start: Cursor
    turns: list[Turn]
    read_ids: set[str]
    """Of the lines before them."""


def unread_in(path: Path, root: Path, cursor: Cursor, gate: Gate) -> Unread:
    """A last line that is still being written is left for the next time."""
    turns, ids, digest, count = [], set(), hashlib.sha256(), 0
    for count, line in enumerate(lines_of(path), 1):
        digest.update(line.strip() + b"\n")
        if count == cursor.lines and digest.hexdigest() != cursor.digest:
            return unread_in(path, root, Cursor(), gate)
        if count <= cursor.lines:
            ids |= {id.decode() for id in _ID.findall(line)}
            continue
        turn = _turn(line, root, Cursor(count, digest.hexdigest()), gate)
        # Lines that end in CR alone are one broken line here, and not an unfinished one.
        if line.endswith(b"\n") or b"\r" in line.strip() or (line.strip() and not turn.fault):
            turns.append(turn)
    if count < cursor.lines:
        return unread_in(path, root, Cursor(), gate)
    return Unread(cursor, turns, ids)


def _turn(line: bytes, root: Path, after: Cursor, gate: Gate) -> Turn:
    try:
        entry = object_in(line)
    except RegreenError as error:
        return Turn((), after, fault=str(error))
    message, folder = entry.get("message"), entry.get("cwd")
    role = str(entry.get("type")).strip().lower()
    if (
        role not in ("user", "assistant")
        or any(entry.get(mark) for mark in _NOT_TYPED)
        or not isinstance(message, dict)
        or not (isinstance(folder, str) and len(folder) < 4096 and _is_within(folder, root))
    ):
        return Turn((), after)
    speaker: Speaker = "User" if role == "user" else "Assistant"
    said = (
        (who, _clean(words, gate)) for who, words in _said(speaker, message.get("content"), gate)
    )
    time = None
    with suppress(ValueError):
        time = moment(stamp[:100]) if isinstance(stamp := entry.get("timestamp"), str) else None
    id = own if isinstance(own := entry.get("uuid"), str) else ""
    return Turn(tuple(pair for pair in said if pair[1]), after, id, time)


def _said(speaker: Speaker, content: object, gate: Gate) -> Iterator[tuple[Speaker, str]]:
    yield speaker, _text(content)
    results = (block for block in _blocks(content) if block.get("type") == "tool_result")
    for block in [block for block in results if block.get("is_error")][:_MOST_ERRORS]:
        # Redaction comes first, as half of a secret has no shape to go by.
        error = gate.stored(_text(block.get("content"))[-_MOST_CHARACTERS:])
        yield "Tool error", " ".join(error.split())[-_ERROR_CHARACTERS:]


def _text(content: object) -> str:
    texts = (block.get("text") for block in _blocks(content) if block.get("type") == "text")
    return "\n\n".join(text for text in (content, *texts) if isinstance(text, str))


def _blocks(content: object) -> list[dict[str, Any]]:
    return [each for each in content if isinstance(each, dict)] if isinstance(content, list) else []


def _clean(text: str, gate: Gate) -> str:
    text = _WRAPPED.sub("", text.replace("\r\n", "\n"))[:_MOST_CHARACTERS]
    text = _LONG_CODE.sub(r"\1", gate.stored(text)).strip()
    return "" if _FILLER.fullmatch(text) else text


@lru_cache(maxsize=256)
def _is_within(folder: str, root: Path) -> bool:
    try:
        return Path(folder).is_absolute() and Path(folder).resolve().is_relative_to(root)
    except (OSError, ValueError, RuntimeError):
        return False
