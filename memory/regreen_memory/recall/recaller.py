"""Recall: a lexical answer at once, and a blended one if the vectors are there in time."""

import atexit
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from regreen_memory.masking import Gate
from regreen_memory.notes.errors import NotDownloaded, Unavailable
from regreen_memory.notes.note import Query, Recalled
from regreen_memory.recall.lexical_index import LexicalIndex
from regreen_memory.recall.ranking import rank
from regreen_memory.recall.relevance import Question
from regreen_memory.settings import MemorySettings
from regreen_memory.store.catalog import Catalog
from regreen_memory.store.ledger import Usage

if TYPE_CHECKING:
    from regreen_memory.recall.vector_index import Progress, VectorIndex

_RETRY_SECONDS = 300
_BUSY_SECONDS = 0.3
"""Vectors that stay busy for longer are loading, not answering."""


class Recall:
    def __init__(self, cache: Path, warn: Callable[[str], None], gate: Callable[[], Gate]) -> None:
        self._cache, self._warn, self._gate = cache, warn, gate
        self._lexical_index: LexicalIndex | None = None
        self._vector_index: tuple[object, VectorIndex] | None = None
        self._failed: tuple[object, float] | None = None
        self._lexical, self._semantic = threading.Lock(), threading.Lock()
        self._asked = 0
        atexit.register(self._wind_down)

    def recall(
        self,
        catalog: Catalog,
        query: Query,
        settings: MemorySettings,
        usage: Mapping[str, Usage],
        wait: bool,
    ) -> list[Recalled]:
        answers: list[list[Recalled]] = [[]]
        answered = threading.Event()
        self._asked += 1

        def work() -> None:
            try:
                lexical = self._lexical_index_of(catalog)
                question = Question(query, lexical)
                answers.append(rank(lexical, query, question, settings, usage))
                if not lexical.notes or not question.texts:
                    return
                with self._vectors(settings, wait) as vectors:
                    if vectors is None:
                        return
                    vectors.load(lexical)
                    vectors.index(lasting=False)
                    nearest = vectors.search(question.texts)
                    answers.append(rank(lexical, query, question, settings, usage, nearest))
                    answered.set()
                    vectors.index(lasting=self._asked > 1)
            except Exception as error:
                self._warn(f"Recall failed: {error!r}")
            finally:
                answered.set()

        threading.Thread(target=work, name="recall", daemon=True).start()
        answered.wait(None if wait else settings.deadline)
        return answers[-1]

    def rebuild(self, catalog: Catalog, settings: MemorySettings, progress: "Progress") -> bool:
        """Make every cache anew, and say whether that includes vectors."""
        with self._lexical, self._semantic:
            self._lexical_index = self._vector_index = self._failed = None
        with self._vectors(settings, wait=True) as vectors:
            lexical = self._lexical_index_of(catalog)
            if vectors and lexical.notes:
                vectors.load(lexical, progress)
                vectors.index(lasting=False)
            return vectors is not None
        return False

    def similarity(self, one: str, other: str, settings: MemorySettings) -> float | None:
        """The cosine of two texts, or None where there is no embedder for them just now."""
        with self._vectors(settings, wait=False) as vectors:
            return vectors.similarity(one, other) if vectors else None
        return None

    def _lexical_index_of(self, catalog: Catalog) -> LexicalIndex:
        with self._lexical:
            if self._lexical_index is None or self._lexical_index.catalog is not catalog:
                self._lexical_index = LexicalIndex(catalog, self._cache, self._lexical_index)
            return self._lexical_index

    @contextmanager
    def _vectors(self, settings: MemorySettings, wait: bool) -> Iterator["VectorIndex | None"]:
        """The index, for this thread alone; None if it is off, busy, or failed a moment ago."""
        embedder = (settings.embedder, settings.embedder_url, settings.embedder_key_variable)
        key = (embedder, settings.chroma_url, settings.namespace)
        resting = self._failed and self._failed[0] == key and time.monotonic() < self._failed[1]
        is_off = settings.provider == "none" or resting
        if is_off or not self._semantic.acquire(timeout=-1 if wait else _BUSY_SECONDS):
            yield None
            return
        try:
            if self._vector_index is None or self._vector_index[0] != key:
                from regreen_memory.recall.vector_index import VectorIndex

                self._vector_index = key, VectorIndex(settings, self._cache, self._warn, self._gate)
            yield self._vector_index[1]
        except Unavailable as error:
            stopped = self._vector_index and self._vector_index[1].stop.is_set()
            if not stopped and not (isinstance(error, NotDownloaded) and self._was_said(error)):
                self._warn(f"Recall matches words only, with no embeddings: {error}.")
            self._vector_index, self._failed = None, (key, time.monotonic() + _RETRY_SECONDS)
        finally:
            self._semantic.release()

    def _was_said(self, error: Exception) -> bool:
        """Whether an earlier process told the user this. A rebuild forgets it."""
        mark = self._cache / "offline"
        with suppress(OSError):
            if mark.exists() and mark.read_bytes() == str(error).encode():
                return True
            self._cache.mkdir(parents=True, exist_ok=True)
            mark.write_bytes(str(error).encode())
        return False

    def _wind_down(self) -> None:
        """Native code aborts the process if the interpreter ends under it."""
        if self._vector_index:
            self._vector_index[1].stop.set()
        if self._semantic.acquire(timeout=5):
            self._semantic.release()
