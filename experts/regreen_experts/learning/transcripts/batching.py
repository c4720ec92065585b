"""Cuts one conversation into batches of passages that a model can read at once."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from regreen_experts.learning.transcripts.turns import Cursor, Speaker, Turn
from regreen_experts.models import count_tokens

MAX_BYTES = 15_000
_MAX_TOKENS = 5500
"""With the prompt and the reply, this fits a window of 8,192 even in Chinese."""
_PASSAGE_CHARACTERS = 1500
_NUMBER = "[999] \n\n"
_ABOUT_MEMORY = re.compile(
    r"(?i)(?<![\w/\\-])\.?regreen(?![\w-])|mcp__regreen|\b(?:search_similar_bugs|save_bug_case"
    r"|verify_bug_case|get_bug_stats|recall_pitfalls)\b"
)


class Passage(Struct, frozen=True):
    speaker: Speaker
    text: str
    time: datetime | None

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}"


class Batch(Struct, frozen=True):
    passages: tuple[Passage, ...]
    after: Cursor


def batches_of(turns: list[Turn], start: Cursor) -> Iterator[Batch]:
    """A question stays with its answers if they fit. Every line is behind some batch's cursor."""
    passages: list[Passage] = []
    load, after = 0.0, start
    for exchange in _exchanges(turns):
        parts = [(turn, list(_passages(turn))) for turn in exchange]
        whole = sum(_load(own) for _, own in parts)
        if passages and load + whole > 1:
            yield Batch(tuple(passages), after)
            passages, load = [], 0.0
        for turn, own in parts:
            for passage in own:
                # Within a line the cursor stays before it, until the last of it is stored.
                if passages and load + _load([passage]) > 1:
                    yield Batch(tuple(passages), after)
                    passages, load = [], 0.0
                passages.append(passage)
                load += _load([passage])
            after = turn.after
    if turns:
        yield Batch(tuple(passages), after)


def _exchanges(turns: list[Turn]) -> Iterator[list[Turn]]:
    exchange: list[Turn] = []
    for turn in turns:
        if exchange and any(speaker == "User" for speaker, _ in turn.said):
            yield exchange
            exchange = []
        exchange.append(turn)
    yield exchange


def _passages(turn: Turn) -> Iterator[Passage]:
    for speaker, text in turn.said:
        for paragraph in map(str.strip, re.split(r"\n\s*\n", text)):
            if not _ABOUT_MEMORY.search(paragraph):
                for at in range(0, len(paragraph), _PASSAGE_CHARACTERS):
                    yield Passage(speaker, paragraph[at : at + _PASSAGE_CHARACTERS], turn.time)


def _load(passages: Iterable[Passage]) -> float:
    """The share of a batch that they take."""
    text = "".join(_NUMBER + str(passage) for passage in passages)
    return max(len(text.encode()) / MAX_BYTES, count_tokens(text) / _MAX_TOKENS)
