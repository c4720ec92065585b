"""Which of the relevant notes are given, in what order, and how much of each."""

import math
from collections.abc import Mapping

from regreen_memory.notes.blocks import fenced
from regreen_memory.notes.note import Note, Query, Recalled
from regreen_memory.recall.lexical_index import LexicalIndex
from regreen_memory.recall.relevance import Blend, Closeness, Question
from regreen_memory.settings import MemorySettings
from regreen_memory.store.ledger import Usage

_CANDIDATES = 100
_NEAR_THE_BEST = 0.7
_DECAYED = 0.7


def rank(
    lexical: LexicalIndex,
    query: Query,
    question: Question,
    settings: MemorySettings,
    usage: Mapping[str, Usage],
    nearest: tuple[set[int], Closeness] | None = None,
) -> list[Recalled]:
    """Relevance alone admits a note. Its weight only orders those that got in."""

    def wanted(note: Note) -> bool:
        return (not query.kinds or note.kind in query.kinds) and (
            not query.expert or note.expert in ("", query.expert)
        )

    near, closeness = nearest or (set(), None)
    anchored = question.anchored()
    limit = query.limit or settings.max_notes
    candidates = {*lexical.best(question.keys, max(_CANDIDATES, limit), wanted), *near, *anchored}
    scores = {
        at: question.relevance(at, anchored.get(at, 0), Blend(settings.vector_weight, closeness))
        for at in sorted(candidates)
        if wanted(lexical.notes[at])
    }
    best: dict[str, float] = {}
    for at, score in scores.items():
        best[lexical.notes[at].kind] = max(score, best.get(lexical.notes[at].kind, 0))
    weighed = [
        (round(score * _weight(note, usage.get(note.id, Usage()), settings), 3), note)
        for at, score in scores.items()
        for note in [lexical.notes[at]]
        if score > 0 and score >= settings.min_score
        if at in anchored or score >= _NEAR_THE_BEST * best[note.kind]
    ]
    chosen = sorted(weighed, key=lambda pair: (-pair[0], -pair[1].timestamp))[:limit]
    texts = _fitted([_advice(note) for _, note in chosen], settings.max_characters)
    return [Recalled(n, score, text=text) for (score, n), text in zip(chosen, texts, strict=True)]


def _weight(note: Note, usage: Usage, settings: MemorySettings) -> float:
    return (
        (settings.verified_weight if note.verified else 1)
        * (1 + settings.hit_weight * math.log1p(usage.hits))
        * (settings.rejected_weight if note.kind == "rejected_solution" else 1)
        * (_DECAYED if usage.decayed else 1)
        * (1 + note.confidence)
        / 2
    )


def _advice(note: Note) -> str:
    return "\n".join(
        filter(None, [note.title, note.prose, note.diff and fenced(note.diff, "diff")])
    )


def _fitted(texts: list[str], room: int) -> list[str]:
    """The longest are cut first, so that one long note pushes out no other."""
    most = room
    for left, length in zip(range(len(texts), 0, -1), sorted(map(len, texts)), strict=True):
        most = room // left
        if length > most:
            break
        room -= length
    return [text if len(text) <= most else (text[: most - 1] + "…")[:most] for text in texts]
