"""Embedding servers and Chroma. The embedding server is ours, in front of the real model."""

import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import copytree

import chromadb
import httpx
import psutil
import pytest

from regreen.api import Workspace
from regreen_memory import Note
from regreen_memory.recall.chroma import InProcess
from regreen_memory.recall.embedders import BUILT_IN, Local
from tests.memory.notebook import Notebook
from tests.serving import serving

MONEY = ("Never use floats for money", "Totals were a cent off. Use Decimal and round half even.")
QUESTION = "rounding errors in currency amounts"
MODEL = Local(BUILT_IN, print)


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.open.wait()
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        # Many models give even unrelated texts a high cosine; so does this one.
        rows = [[*row, 1.5] for row in MODEL.embed(request["input"]).tolist()]
        data = [{"index": at, "embedding": row} for at, row in enumerate(rows)][::-1]
        reply = {"embeddings": rows} if self.path == "/api/embed" else {"data": data}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.reply or json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Embeddings)) as server:
        server.requests, server.open, server.reply = [], threading.Event(), None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.embedded = lambda text: sum(text in str(r["input"]) for *_, r in server.requests)
        server.open.set()
        yield server
        server.open.set()


@pytest.mark.parametrize(
    ("embedder", "path", "key"),
    [("ollama:e", "/api/embed", None), ("openai:e", "/v1/embeddings", "Bearer test-key")],
)
def test_a_served_embedder(project, server, monkeypatch, embedder, path, key):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    monkeypatch.setenv("REGREEN_EMBEDDER", embedder)
    monkeypatch.setenv("REGREEN_EMBEDDER_URL", f"0.0.0.0:{server.server_port}")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    notes = Workspace(project.root, warn=pytest.fail).notes
    notes.add(Note(kind="pitfall", title=MONEY[0], body=MONEY[1]))
    assert [each.note.title for each in notes.search(QUESTION)] == [MONEY[0]]
    assert notes.search("how do I bake sourdough bread") == []
    assert {request[:2] for request in server.requests} == {(path, key)}


def test_an_embedder_gets_neither_a_secret_nor_another_vendors_key(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "opensesame")
    note = "---\nkind: pitfall\n---\n# Log in with swordfish"
    project.write({".env": "DB_PASSWORD=swordfish", ".regreen/notes/a.md": note})
    flags = {"memory.embedder": "openai:e", "memory.embedder_url": server.url}
    Workspace(project.root, flags=flags, warn=pytest.fail).notes.search("why does swordfish fail")
    assert server.embedded("with [redacted]") and server.embedded("[redacted] fail")
    assert "swordfish" not in str(server.requests) and "opensesame" not in str(server.requests)


def test_a_project_cannot_name_a_server_unapproved(project, server):
    settings = {"embedder": "ollama:e", "embedder_url": server.url, "chroma_url": server.url}
    project.write({".regreen/config.yaml": json.dumps({"memory": settings})})
    warnings = []
    notes = Workspace(project.root, warn=lambda message: warnings.append(message)).notes
    notes.add(Note(kind="pitfall", title=MONEY[0], body=MONEY[1]))
    assert notes.search(QUESTION)
    assert server.requests == []
    assert "approve" in warnings[0]


def test_a_note_is_embedded_once_for_each_embedder(book, server):
    book.add(*MONEY)
    for embedder, times in (("ollama:a", 1), ("ollama:a", 1), ("ollama:b", 2)):
        assert Notebook(book.folders.root, embedder=embedder, embedder_url=server.url).titles(
            QUESTION
        )
        assert server.embedded("floats") == times


def test_past_its_deadline_recall_answers_from_words(book, server):
    book.configure(embedder="ollama:e", embedder_url=server.url, deadline=0.5).add(*MONEY)
    server.open.clear()
    assert book.titles("Decimal", wait=False) == [MONEY[0]]
    assert book.titles(QUESTION, wait=False) == []
    server.open.set()
    assert book.titles(QUESTION, wait=True) == [MONEY[0]]


@pytest.mark.parametrize("reply", [b"<html>", b"{}", b'{"embeddings": [[1.0]]}', b"[]"])
def test_a_bad_embedding_server_costs_only_the_embeddings(book, server, reply):
    server.reply = reply
    book.configure(embedder="ollama:e", embedder_url=server.url).add(*MONEY)
    assert book.titles("Decimal") == book.titles("floats") == [MONEY[0]]
    assert len(book.warnings) == 1
    assert "words only" in book.warnings[0]


def test_a_lasting_process_searches_in_chroma(book, monkeypatch, project):
    # Chroma would load the class that a cloned `.env` names.
    project.write({".env": "CHROMA_PRODUCT_TELEMETRY_IMPL=no.such.Class\n"})
    monkeypatch.chdir(project.root)
    found = []
    nearest = InProcess.nearest
    monkeypatch.setattr(InProcess, "nearest", lambda *a: found.append(nearest(*a)) or found[-1])
    book.configure(embedder="local").add(*MONEY)
    for _ in range(3):
        assert book.titles(QUESTION) == [MONEY[0]]
    assert [len(keys) for keys in found] == [1]
    book.memory.delete(book.notes[0].id)
    book.add("Store timestamps in UTC", "Naive datetimes broke at the daylight saving change.")
    assert book.titles("timezone bug with DST") == ["Store timestamps in UTC"]
    assert book.titles(QUESTION) == book.warnings == []


@pytest.fixture
def chroma(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "chroma"]
    process = psutil.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=subprocess.DEVNULL
    )
    process.port, process.url = port, f"http://127.0.0.1:{port}"
    try:
        for _ in range(600):
            assert process.poll() is None
            try:
                httpx.get(f"{process.url}/api/v2/heartbeat", trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.1)
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()


def test_a_team_shares_vectors_on_a_chroma_server(tmp_path, server, chroma):
    team = {"embedder": "ollama:e", "embedder_url": server.url, "chroma_url": chroma.url}
    first = Notebook(tmp_path / "first", "one", namespace="acme/shop", **team)
    first.add(*MONEY)
    first.add("Store timestamps in UTC", "Naive datetimes broke at DST.", shared=False)
    assert first.titles(QUESTION) == [MONEY[0]]
    assert first.titles("timezone bug") == ["Store timestamps in UTC"]

    copytree(first.folders.root, tmp_path / "clone")
    second = Notebook(tmp_path / "clone", "two", namespace="acme/shop", **team)
    assert second.titles(QUESTION) == [MONEY[0]]
    assert server.embedded("floats") == 1

    other = Notebook(tmp_path / "other", "one", namespace="acme/blog", **team)
    other.add("Slugs are lower case")
    assert other.titles(QUESTION) == []
    assert first.warnings == second.warnings == other.warnings == []
    client = chromadb.HttpClient(
        "127.0.0.1", chroma.port, settings=chromadb.Settings(anonymized_telemetry=False)
    )
    held = {each.name[:17]: each.get()["documents"] for each in client.list_collections()}
    assert held == {"regreen-acme-shop": [None], "regreen-acme-blog": [None]}

    chroma.kill()
    chroma.wait()
    assert second.titles(QUESTION) == second.titles(QUESTION) == [MONEY[0]]
    assert len(second.warnings) == 1
    assert "Chroma server" in second.warnings[0]
