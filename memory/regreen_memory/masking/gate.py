"""Finds the secrets in a text, and puts masks in their place."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from regreen_memory.masking.masks import MASK, REDACTED, numbered, without_homes
from regreen_memory.masking.occurrences import Occurrences, Span
from regreen_memory.masking.shapes import shaped_in


class Gate:
    """It never changes, so any thread may use it. With no values, it goes by shape alone."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values = frozenset(values)
        self._known = Occurrences(self.values)

    def masked(self, text: str, mask: Callable[[str], str] = lambda secret: REDACTED) -> str:
        """`text` as it may be sent."""
        return _replaced(text, self.spans(text), mask)

    def stored(self, text: str) -> str:
        """`text` as it may be kept and shared, which is also without home folders."""
        return without_homes(self.masked(text.encode(errors="replace").decode()))

    def masked_data(self, data: Any) -> Any:
        """Lists and mappings, with every text in them masked."""
        if isinstance(data, dict):
            return {self.masked_data(key): self.masked_data(item) for key, item in data.items()}
        if isinstance(data, list | tuple):
            return [self.masked_data(item) for item in data]
        return self.masked(data) if isinstance(data, str) else data

    def spans(self, text: str) -> list[Span]:
        """Where the secrets and their parts are, in order."""
        return _joined(chain(self._known.whole(text), self._known.parts(text), shaped_in(text)))

    def holds_value(self, text: str) -> bool:
        """Whether it has one of the real values, and not just something of a secret's shape."""
        return any(self._known.whole(text))

    def sealed(self, source: str) -> str:
        """A source file as a cache may keep it. Each mask names its secret by a digest."""
        return _replaced(source, self._in_source(source), _seal)

    def unsealed(self, sealed: str, today: str) -> str:
        """The file again, with those of its secrets that today's version still has."""
        pieces = (today[start:end] for start, end in self._in_source(today))
        secrets = {_seal(piece): piece for piece in chain(self.values, pieces)}
        return MASK.sub(lambda found: secrets.get(found[0], found[0]), sealed)

    def _in_source(self, source: str) -> list[Span]:
        # Nothing has shortened these, and a search for parts would slow a large project down.
        return _joined(chain(self._known.whole(source), shaped_in(source)))


def _seal(secret: str) -> str:
    return numbered(int.from_bytes(hashlib.sha256(secret.encode(errors="replace")).digest()[:3]))


def _joined(spans: Iterator[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _replaced(text: str, spans: list[Span], mask: Callable[[str], str]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], mask(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])
