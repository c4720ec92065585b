"""The source files as each recent success found them, so that a backtest can run it again."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from regreen_experts.vcs.historical_sources import HistoricalSources
from regreen_memory.masking import Gate

_MOST_RUNS, _MOST_BYTES = 100, 100_000_000
_MOST_FILES, _MOST_SOURCE = 10_000, 30_000_000
"""A larger project would keep its user waiting."""
_TABLES = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, files BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS texts (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
    PRAGMA user_version = 1;
"""


class Snapshots:
    """Each version of a file is kept once, with its secrets masked."""

    def __init__(self, path: Path, gate: Callable[[], Gate]) -> None:
        self._path = path
        self._gate = gate

    def keep(self, run: str, index: SymbolIndex) -> None:
        if len(files := index.files) > _MOST_FILES:
            return
        texts, size = {}, 0
        for file in files:
            texts[file] = _text(index.sources, file)
            if (size := size + len(texts[file])) > _MOST_SOURCE:
                return
        digests, gate = {file: _digest(text) for file, text in texts.items()}, self._gate()
        with self._open() as database:
            listing = zlib.compress(msgspec.json.encode(digests))
            database.execute("REPLACE INTO runs VALUES (?, ?)", (run, listing))
            known = {digest for (digest,) in database.execute("SELECT digest FROM texts")}
            for digest, text in {digests[file]: text for file, text in texts.items()}.items():
                if digest not in known:
                    data = zlib.compress(_encoded(gate.sealed(_decoded(text))), 1)
                    database.execute("INSERT INTO texts VALUES (?, ?)", (digest, data))
            self._make_room(database)

    def runs(self) -> list[str]:
        """Those whose code is kept, newest first."""
        if not self._path.exists():
            return []
        with self._open() as database:
            return [id for (id,) in database.execute("SELECT id FROM runs ORDER BY id DESC")]

    def restored(self, run: str, root: Path) -> SymbolIndex | None:
        """Today's project with that run's source files laid over it. Nothing is written."""
        today, old, gate = SymbolIndex(Sources(root)), {}, self._gate()
        with self._open() as database:
            row = database.execute("SELECT files FROM runs WHERE id = ?", (run,)).fetchone()
            if row is None:
                return None
            digests = _listing(row[0])
            for file, digest in digests.items():
                now = _text(today.sources, file)
                if _digest(now) != digest or not today.sources.exists(file):
                    found = database.execute("SELECT data FROM texts WHERE digest = ?", (digest,))
                    sealed = _decoded(zlib.decompress(found.fetchone()[0]))
                    old[file] = _encoded(gate.unsealed(sealed, _decoded(now)))
        return SymbolIndex(HistoricalSources(root, old, frozenset(today.files) - digests.keys()))

    def _make_room(self, database: sqlite3.Connection) -> None:
        """Many go at once, because it takes reading all the listings that stay."""
        ((count,),) = database.execute("SELECT count(*) FROM runs")
        if count <= _MOST_RUNS and self._path.stat().st_size <= _MOST_BYTES:
            return
        oldest = "SELECT id FROM runs ORDER BY id LIMIT ?"
        database.execute(f"DELETE FROM runs WHERE id IN ({oldest})", (count // 3,))
        listings = (_listing(files) for (files,) in database.execute("SELECT files FROM runs"))
        used = {(digest,) for listing in listings for digest in listing.values()}
        unused = set(database.execute("SELECT digest FROM texts")) - used
        database.executemany("DELETE FROM texts WHERE digest = ?", unused)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # It holds the user's code.
            with suppress(FileExistsError):
                self._path.touch(0o600, exist_ok=False)
            with closing(sqlite3.connect(self._path)) as database, database:
                ((version,),) = database.execute("PRAGMA user_version")
                if version > 1:
                    raise RegreenError(
                        f"{self._path} was written by a newer Regreen. Update this one."
                    )
                if not version:
                    database.executescript(_TABLES)
                yield database
        except (OSError, sqlite3.Error, zlib.error) as error:
            raise RegreenError(f"Can't use {self._path}: {error}.") from error


def _text(sources: Sources, file: str) -> bytes:
    """Empty for a link, and for what can't be read."""
    with suppress(RegreenError):
        if not (sources.root / file).is_symlink():
            return sources.data(file)
    return b""


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:20]


def _listing(data: bytes) -> dict[str, str]:
    return msgspec.json.decode(zlib.decompress(data), type=dict[str, str])
