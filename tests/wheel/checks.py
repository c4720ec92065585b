"""What an installed `regreen` must be able to do, away from the checkout."""

import json
import os
import subprocess
from pathlib import Path

import httpx

from tests.projects import CACHE

TOP = Path(__file__).parents[2]
TOOLS = CACHE / "regreen-dev"
WHEEL_VENV = TOOLS / "wheel-venv"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def answer_of(regreen, folder, *arguments):
    env = {name: value for name, value in os.environ.items() if name != "REGREEN_PYTHON"}
    done = subprocess.run([regreen, *arguments, "--json"], cwd=folder, env=env, capture_output=True)
    assert done.returncode == 0, (done.stdout, done.stderr)
    assert b"warning" not in done.stderr.lower(), done.stderr
    return json.loads(done.stdout)


def assert_the_demo_runs(regreen, folder):
    answer = answer_of(regreen, folder, "demo")
    assert answer["status"] == "fixed", answer["message"]
    assert "+    if goods >= FREE_SHIPPING_FROM:" in answer["diff"]


def assert_the_web_view_is_served(regreen, folder):
    with subprocess.Popen([regreen, "web"], cwd=folder, stdout=subprocess.PIPE, text=True) as web:
        try:
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                page = browser.get(web.stdout.readline().strip()).raise_for_status()
                assert "/static/frame.css" in page.text
                for path in ("static/frame.css", "experts", "runs", "diagnose"):
                    assert browser.get(page.url.join(path)).raise_for_status().text
        finally:
            web.terminate()


def assert_the_servers_answer(regreen, folder):
    def first_line_after(command, message, skipped):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([regreen, command], cwd=folder, **pipes) as server:
            server.stdin.write(message.encode())
            server.stdin.flush()
            for _ in range(skipped):
                server.stdout.readline()
            return server.stdout.read1()

    def request(**params):
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})

    body = request(processId=None, rootUri=None, capabilities={})
    framed = f"Content-Length: {len(body)}\r\n\r\n{body}"
    assert b'"capabilities"' in first_line_after("lsp", framed, 1)
    client = {"name": "test", "version": "1"}
    line = request(protocolVersion="2025-06-18", capabilities={}, clientInfo=client) + "\n"
    assert b'"serverInfo"' in first_line_after("mcp", line, 0)
