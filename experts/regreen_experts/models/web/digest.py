"""Cuts pages down to the few sentences that bear on the queries."""

import re
from collections.abc import Sequence

from regreen_memory.recall.terms import terms

PAGE_LENGTH, DIGEST_LENGTH = 800, 400
_REMEDY = re.compile(
    r"(?i)\b(instead|use|should|must|need|because|fix\w*|replac\w+|renamed|removed|deprecated)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?=[A-Z`\u4e00-\u9fff])|\n")


def extract(html: bytes | str, queries: Sequence[str]) -> list[str]:
    """The sentences of a page's main text, from just before the most apt one."""
    import trafilatura

    text = trafilatura.extract(html, fast=True, include_comments=False) or ""
    parts = (" ".join(part.replace("```", " ").split()) for part in _SENTENCE_END.split(text))
    sentences = ["".join(filter(str.isprintable, part))[:DIGEST_LENGTH] for part in parts if part]
    shared = _shared(sentences, queries)
    if not any(shared):
        return []
    start = max(0, shared.index(max(shared)) - 1)
    return [sentences[at] for at in _fitting(sentences, range(start, len(shared)), PAGE_LENGTH)]


def compress(pages: Sequence[Sequence[str]], queries: Sequence[str]) -> str:
    """The sentences that share most with the queries or tell of a remedy, in their own order."""
    sentences = list(dict.fromkeys(sentence for page in pages for sentence in page))
    shared = _shared(sentences, queries)
    alone = [
        min(n, 3) + 2 * bool(_REMEDY.search(s)) for n, s in zip(shared, sentences, strict=True)
    ]
    # What follows an apt sentence is often its example.
    worth = [own + before / 3 for own, before in zip(alone, [0, *alone], strict=False)]
    order = sorted((at for at, own in enumerate(worth) if own), key=lambda at: -worth[at])
    return " ".join(sentences[at] for at in sorted(_fitting(sentences, order, DIGEST_LENGTH)))


def _shared(sentences: Sequence[str], queries: Sequence[str]) -> list[int]:
    wanted = set(terms(" ".join(queries))) - {"python"}
    return [len(wanted.intersection(terms(sentence))) for sentence in sentences]


def _fitting(sentences: Sequence[str], order: Sequence[int], length: int) -> list[int]:
    kept = []
    for at in order:
        if len(sentences[at]) <= length:
            kept.append(at)
            length -= len(sentences[at]) + 1
    return kept
