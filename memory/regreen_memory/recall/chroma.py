"""Nearest-neighbour search in Chroma: in this process, or on a team's server.

A collection holds vectors under the hash of their text, and never a note's words.
"""

import os
import re
import secrets
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from regreen_memory.notes.errors import Unavailable
from regreen_memory.recall.embedders import Vectors
from regreen_memory.recall.http import joined, post

_BATCH = 500


def ignore_env_files() -> None:
    """Chroma takes settings from the `.env` of the folder that we run in, first at import.

    The one use of pydantic-settings' private parts, as nothing public turns that off. The contract
    test is tests/memory/recall/test_servers.py::test_a_lasting_process_searches_in_chroma.
    """
    from pydantic_settings import DotEnvSettingsSource

    DotEnvSettingsSource._read_env_files = lambda self: {}  # type: ignore[method-assign]


class InProcess:
    """Chroma's on-disk client corrupts when processes share it, so each loads its own."""

    def __init__(self) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise RuntimeError(
                f"it needs SQLite 3.35, and {sys.executable} has {sqlite3.sqlite_version}. Install"
                " Regreen with a newer Python, such as one from `uv python install`."
            )
        ignore_env_files()
        import chromadb
        from chromadb.config import Settings

        settings = Settings(
            anonymized_telemetry=False,
            chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
        )
        self._client = chromadb.EphemeralClient(settings)
        self._collection = self._client.create_collection(
            f"regreen-{secrets.token_hex(8)}",
            configuration={"hnsw": {"space": "cosine"}},
            embedding_function=None,
        )
        self.keys: set[str] = set()

    def add(self, vectors: Mapping[str, Vectors]) -> None:
        self._collection.add(list(vectors), np.stack(list(vectors.values())))
        self.keys.update(vectors)

    def nearest(self, vector: Vectors, count: int) -> list[str]:
        return self._collection.query(vector, n_results=count, include=[])["ids"][0]


class Server:
    """Over Chroma's HTTP API, as its client has no time limit and takes seconds to import."""

    def __init__(self, url: str, namespace: str, embedder: str) -> None:
        slug = re.sub(r"[^a-z0-9]+", "-", namespace.lower()).strip("-")[:60]
        self._url = url
        self._route = "/api/v2/tenants/default_tenant/databases/default_database/collections"
        wanted = {
            "name": f"regreen-{slug}-{embedder}",
            "configuration": {"hnsw": {"space": "cosine"}},
            "get_or_create": True,
        }
        self._route += f"/{self._post('', wanted, 'id')}"
        self.keys: set[str] = set(self._post("/get", {"include": []}, "ids"))

    def fetch(self, keys: Sequence[str]) -> dict[str, Vectors]:
        """The vectors that a teammate has already made."""
        found: dict[str, Vectors] = {}
        held = (key for key in keys if key in self.keys)
        while batch := list(islice(held, _BATCH)):
            reply = self._post("/get", {"ids": batch, "include": ["embeddings"]})
            rows = np.asarray(reply["embeddings"], dtype=np.float32)
            found.update(zip(reply["ids"], rows, strict=True))
        return found

    def add(self, vectors: Mapping[str, Vectors]) -> None:
        rows = [vector.tolist() for vector in vectors.values()]
        self._post("/upsert", {"ids": list(vectors), "embeddings": rows})
        self.keys.update(vectors)

    def nearest(self, vector: Vectors, count: int) -> list[str]:
        # The server also holds other branches' notes, which would crowd ours out.
        asked = {"query_embeddings": [vector.tolist()], "n_results": 4 * count, "include": []}
        return list(self._post("/query", asked, "ids")[0])

    def _post(self, route: str, body: object, field: str = "") -> Any:
        url = joined(self._url, self._route + route)
        reply = post("The Chroma server", url, body, os.environ.get("REGREEN_CHROMA_TOKEN"), 10)
        if field and not (isinstance(reply, dict) and field in reply):
            raise Unavailable("`memory.chroma_url` names a server that is not Chroma")
        return reply[field] if field else reply
