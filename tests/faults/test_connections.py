"""Every connection that Regreen and its libraries try, as strace sees them."""

import hashlib
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from regreen_memory.recall.embedders import BUILT_IN, download
from tests.model_server import ModelServer
from tests.serving import serving

# A lasting process loads Chroma at its second question.
SESSION = """
import sys
from pathlib import Path
from regreen.api import Workspace
from regreen_experts.core.job import Job
workspace = Workspace(Path.cwd(), warn=print)
for _ in range(3):
    assert workspace.notes.search("is tax part of the total?")
assert "chromadb" in sys.modules and "onnxruntime" in sys.modules
workspace.repairs.apply(workspace.repairs.fix(Job()))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        data = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if data else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Hub)) as server:
        server.files = {
            path.name: path.read_bytes() for path in map(Path, download(BUILT_IN, print))
        }
        server.requests = []
        yield server


def test_with_nothing_set_only_ollama_and_one_announced_download(shop, hub, tmp_path):
    unset = ("HF_", "ORT_", "REGREEN_MODEL", "REGREEN_EMBEDDER")
    env = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    # A cloned `.env` must not steer a library either.
    hub_url = f"http://127.0.0.1:{hub.server_port}"
    planted = f"CHROMA_OTEL_COLLECTION_ENDPOINT={hub_url}\nCHROMA_OTEL_GRANULARITY=all\n"
    shop.open({".env": planted})

    def traced(*arguments):
        log = tmp_path / "trace"
        strace = [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-e",
            "connect,sendto,sendmsg,sendmmsg",
            "-o",
            log,
        ]
        done = subprocess.run(
            [*strace, sys.executable, "-P", *arguments],
            cwd=shop.root,
            env=env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        found = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', log.read_text())
        return {f"http://{host}:{port}" for port, host in found}, done.stdout + done.stderr

    with ModelServer(pages={"/api/tags": {"models": []}}) as ollama:
        env |= {"OLLAMA_HOST": ollama.url, "HF_ENDPOINT": hub_url, "HF_TOKEN": "secret"}
        reached, said = traced("-m", "regreen", "recall", "is tax part of the total?")
        assert reached == {hub_url}
        assert said.count("Downloading the embedding model") == 1
        assert all(BUILT_IN in path and not key for path, key in hub.requests), hub.requests
        assert traced("-c", SESSION) == ({ollama.url}, "")
    # ONNX Runtime's telemetry would queue its events here, and send them later.
    assert not [*shop.temp.iterdir(), *Path.home().rglob("*onnxruntime*")]
