"""The lexical index: which notes hold a term, and how much that says."""

import hashlib
import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from regreen_memory.atomic import write_all
from regreen_memory.notes.note import Note
from regreen_memory.recall.documents import Document, document_of
from regreen_memory.store.catalog import Catalog

_WORTH_CACHING = 100
_PRIOR = 20
"""Counts as this many unrelated notes, so that a term is not common for being in one of two."""


class LexicalIndex:
    """Of one catalog, and as unchanging. Notes are numbered by their place in `notes`."""

    def __init__(
        self, catalog: Catalog, cache: Path, earlier: "LexicalIndex | None" = None
    ) -> None:
        self.catalog = catalog
        self.notes = [n for n in catalog.notes.values() if n.in_force and n.status != "dead_end"]
        file = cache / "documents-1.msgpack"
        known = earlier._by_content if earlier else _cached(file)
        keys = [_content(note) for note in self.notes]
        self._by_content: dict[bytes, Document] = {
            key: known.get(key) or document_of(note)
            for key, note in zip(keys, self.notes, strict=True)
        }
        self.documents = [self._by_content[key] for key in keys]
        if len(self._by_content.keys() - known.keys()) >= _WORTH_CACHING:
            with suppress(OSError):
                write_all({file: msgspec.msgpack.encode(self._by_content)}, durable=False)
        postings = defaultdict(list)
        for at, (note, document) in enumerate(zip(self.notes, self.documents, strict=True)):
            for term in {
                *document.terms.split(),
                *(key for trace in document.traces for key in trace.keys()),  # noqa: SIM118
                *(f"a:{anchor.symbol}" for anchor in note.anchors),
                *(f"a:{anchor.digest}" for anchor in note.anchors),
            }:
                postings[term].append(at)
        self._postings = dict(postings)

    def holding(self, term: str) -> list[int]:
        return self._postings.get(term, [])

    def weight(self, term: str) -> float:
        """From near 0 for a term in every note to 1 for one in at most one."""
        count, total = max(1, len(self.holding(term))), len(self.notes) + _PRIOR
        rarity = math.log(1 + total / count) / math.log(1 + total)
        bare = term.rpartition(":")[2]
        return rarity * (0.4 if len(bare) < 3 and bare.isascii() else 1)

    def best(self, terms: Iterable[str], count: int, wanted: Callable[[Note], bool]) -> list[int]:
        """The notes that hold the most of these terms, by weight."""
        sums: dict[int, float] = defaultdict(float)
        for term in set(terms):
            weight = self.weight(term)
            for at in self.holding(term):
                sums[at] += weight
        own = (at for at in sums if wanted(self.notes[at]))
        return heapq.nlargest(count, own, key=lambda at: (round(sums[at], 6), -at))

    def coverage(self, terms: Collection[str], by: Collection[str]) -> float:
        """The share of `terms`, by weight, that `by` has too."""
        whole = sum(map(self.weight, terms))
        return sum(self.weight(term) for term in terms if term in by) / whole if whole else 0

    def overlap(self, part: str, one: str, other: str, floor: float = 0) -> float:
        """The cosine of two sets of terms. Sets that weigh less than `floor` prove less."""
        first, second = ({f"{part}{term}" for term in own.split()} for own in (one, other))
        shared, mine, theirs = (
            sum(self.weight(term) ** 2 for term in own) for own in (first & second, first, second)
        )
        return shared / max(math.sqrt(mine * theirs), floor) if shared else 0


def _content(note: Note) -> bytes:
    parts = msgspec.msgpack.encode((note.title, note.body, note.tags, note.anchors))
    return hashlib.blake2b(parts, digest_size=12).digest()


def _cached(file: Path) -> dict[bytes, Document]:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=dict[bytes, Document])
    except (OSError, msgspec.DecodeError, UnicodeError):
        return {}
