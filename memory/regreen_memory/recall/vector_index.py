"""The notes as vectors of one embedder, and their cache, which any process may share."""

import hashlib
import itertools
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from regreen_memory.masking import Gate
from regreen_memory.notes.errors import Unavailable
from regreen_memory.recall.chroma import InProcess, Server
from regreen_memory.recall.embedders import BUILT_IN, Vectors, embedder_of
from regreen_memory.recall.lexical_index import LexicalIndex
from regreen_memory.recall.relevance import Closeness
from regreen_memory.recall.terms import latin
from regreen_memory.settings import MemorySettings

Progress = Callable[[int, int], None]

_NEAREST = 50
# Each embedder has its own cosine for texts that have nothing in common; these measure it.
_UNRELATED = {
    False: (
        "The invoice total is rounded before tax is added.",
        "Deadlock when two workers open the queue",
        "Why does the login page render blank on phones?",
        "Use the staging bucket for thumbnails",
    ),
    True: (
        "total with discount\nassert cart.total() == 90\nAssertionError: assert 100 == 90",
        "empty header\nread\nrows = read(path)\nIndexError: list index out of range",
        "slug of title\nassert slug(title) == expected\nAssertionError: assert 'a b' == 'a-b'",
        "retry gives up\nclient.get(url)\nTypeError: 'NoneType' object is not callable",
    ),
}


class VectorIndex:
    """For one thread at a time. Its methods raise Unavailable."""

    def __init__(
        self,
        settings: MemorySettings,
        cache: Path,
        warn: Callable[[str], None],
        gate: Callable[[], Gate],
    ) -> None:
        self._settings, self._warn = settings, warn
        self._has_chroma = find_spec("chromadb") is not None
        self._embedder = embedder_of(settings, warn, gate)
        self._is_english = self._embedder.name == f"local:{BUILT_IN}"
        self._file = cache / f"vectors-{_key(self._embedder.name + settings.embedder_url)}.sqlite"
        self._vectors: dict[str, Vectors] = {}
        self._unrelated: dict[bool, float] = {}
        self._size = 0
        self._lexical_index: LexicalIndex | None = None
        self._owners: dict[str, list[int]] = {}
        self._collection: InProcess | Server | None = None
        self._indexed: LexicalIndex | None = None
        self.stop = threading.Event()
        """Ends long work at its next batch."""

    def load(self, lexical: LexicalIndex, progress: Progress = lambda done, total: None) -> None:
        """Have a vector for each note: from the cache, from the team's server, or embedded."""
        if lexical is self._lexical_index:
            return
        self._calibrate()
        texts: dict[str, str] = {}
        owners: dict[str, list[int]] = {}
        for at, document in enumerate(lexical.documents):
            for text in document.gists:
                texts[key := _key(text)] = text
                owners.setdefault(key, []).append(at)
        if len(texts.keys() - self._vectors.keys()) > 20 or not self._vectors:
            cached = _in_cache(self._file, lambda db: db.execute("SELECT key, vector FROM vectors"))
            for key, data in cached:
                if key in texts and len(data) == 4 * self._size:
                    self._vectors[key] = np.frombuffer(data, np.float32)
        if self._settings.chroma_url:
            self._with_server(lambda server: self._keep(server.fetch(self._missing(texts))))
        missing = self._missing(texts)
        for done, keys in self._batches(missing, 32):
            progress(done, len(missing))
            self._keep(dict(zip(keys, self._embed([texts[key] for key in keys]), strict=True)))
        self._lexical_index, self._owners = lexical, owners

    def index(self, *, lasting: bool) -> None:
        """Put the vectors in Chroma. For one question, that costs more than to read them all."""
        lexical = self._lexical_index
        if lexical is None or lexical is self._indexed:
            return
        if self._settings.chroma_url:
            # What is not in the repository never leaves this machine.
            shared = [
                k for k, own in self._owners.items() if any(lexical.notes[at].shared for at in own)
            ]
            self._with_server(lambda server: self._fill(server, shared))
        elif lasting and self._has_chroma:
            try:
                self._collection = self._collection or InProcess()
                self._fill(self._collection, self._owners)
            except Unavailable:
                raise
            except Exception as error:
                self._has_chroma = False
                self._warn(f"Recall goes on without Chroma, which failed: {error}")
        else:
            return
        self._indexed = lexical

    def search(self, texts: Sequence[str]) -> tuple[set[int], Closeness]:
        """The notes nearest to some texts, and a way to hold those texts against any note's."""
        asked = dict(zip(texts, self._embed(texts), strict=True)) if texts else {}
        near: list[str] = []
        if self._collection:
            try:
                near = [k for v in asked.values() for k in self._collection.nearest(v, _NEAREST)]
            except Unavailable as error:
                self._lose_server(error)
        held = self._collection.keys if self._collection else set()
        if rest := [key for key in self._owners if key not in held]:
            matrix = np.stack([self._vectors[key] for key in rest])
            near += [rest[at] for v in asked.values() for at in np.argsort(matrix @ v)[-_NEAREST:]]

        def closeness(query: str, text: str, failures: bool) -> float:
            cosine = float(asked[query] @ self._vectors[_key(text)])
            return self._above_chance(cosine, failures) * self._legible(query) * self._legible(text)

        return {at for key in near for at in self._owners.get(key, ())}, closeness

    def similarity(self, one: str, other: str) -> float | None:
        """None if the embedder can't read the texts."""
        self._calibrate()
        if min(self._legible(one), self._legible(other)) < 1:
            return None
        first, second = self._embed([one, other])
        return self._above_chance(float(first @ second), False)

    def _calibrate(self) -> None:
        for failures, texts in _UNRELATED.items():
            if failures not in self._unrelated:
                rows = self._embed(texts)
                cosines = [float(a @ b) for a, b in itertools.combinations(rows, 2)]
                self._unrelated[failures] = min(0.95, max(0, sum(cosines) / len(cosines)))

    def _above_chance(self, cosine: float, failures: bool) -> float:
        chance = self._unrelated[failures]
        return max(0, (cosine - chance) / (1 - chance))

    def _legible(self, text: str) -> float:
        """To an English model all Chinese is alike, so its cosine counts for less there."""
        if not self._is_english or text.isascii():
            return 1
        return min(1, 1.25 * len(latin(text)) / len(text))

    def _embed(self, texts: Sequence[str]) -> Vectors:
        rows = self._embedder.embed([(latin(t) if self._is_english else t) or " " for t in texts])
        if rows.shape[1] != (self._size or rows.shape[1]):
            raise Unavailable(f"{self._embedder.name} changed the size of its vectors")
        self._size = rows.shape[1]
        return rows

    def _missing(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if key not in self._vectors]

    def _keep(self, vectors: dict[str, Vectors]) -> None:
        if vectors := {key: row for key, row in vectors.items() if len(row) == self._size}:
            self._vectors.update(vectors)
            rows = [(key, row.tobytes()) for key, row in vectors.items()]
            _in_cache(
                self._file, lambda db: db.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
            )

    def _fill(self, collection: InProcess | Server, keys: Iterable[str]) -> None:
        for _, batch in self._batches([key for key in keys if key not in collection.keys], 250):
            collection.add({key: self._vectors[key] for key in batch})

    def _batches(self, keys: list[str], size: int) -> Iterator[tuple[int, list[str]]]:
        for start in range(0, len(keys), size):
            if self.stop.is_set():
                raise Unavailable("it was stopped")
            yield start, keys[start : start + size]

    def _with_server(self, use: Callable[[Server], None]) -> None:
        settings = self._settings
        try:
            if not isinstance(self._collection, Server):
                name = _key(f"{settings.namespace} {self._embedder.name} {self._size}")[:8]
                self._collection = Server(settings.chroma_url, settings.namespace, name)
            use(self._collection)
        except Unavailable as error:
            self._lose_server(error)

    def _lose_server(self, error: Unavailable) -> None:
        self._collection = None
        self._warn(f"{error}. Recall uses this machine's vectors alone.")


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def _in_cache(file: Path, statement: Callable[[sqlite3.Connection], Iterable[Any]]) -> list[Any]:
    """Fails quietly: what the cache can't give or keep is embedded again."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=10)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
            return list(statement(database))
    except (sqlite3.OperationalError, OSError):
        return []
    except sqlite3.DatabaseError:
        with suppress(OSError):
            file.unlink()
        return []
