"""Each process that takes part in a repair is killed in the middle of it."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from tests.faults.shop import FIXED, messages
from tests.memory.recall.test_servers import chroma  # noqa: F401
from tests.model_server import ModelServer

DIE = "os.kill(os.getpid(), signal.SIGKILL)"


async def test_the_language_server(shop, start):
    editor = await start(shop.open().root)
    server = editor.client._server
    # The test goes on long after, and has a child that has left its process group.
    shop.from_outside(
        "fresh-cured",
        f"os.kill({server.pid}, signal.SIGKILL)",
        then="time.sleep(200)",
        first='subprocess.Popen(["sleep", "200"], start_new_session=True)',
    )
    reply = asyncio.ensure_future(editor.command("fix"))
    assert await asyncio.wait_for(server.wait(), 200) == -9
    await asyncio.gather(reply, return_exceptions=True)
    shop.assert_unharmed()
    shop.assert_the_next_run_works()


@pytest.mark.parametrize(
    "faults",
    [
        {"fresh-passing": DIE, "warm-cured": DIE, "fresh-cured": DIE},
        {"warm-failing": DIE, "warm-cured": f"os.kill(os.getppid(), signal.SIGKILL); {DIE}"},
    ],
    ids=["runs and a fork", "the warm worker"],
)
def test_a_test_process_is_started_again_and_no_code_is_blamed(shop, faults):
    for moment, code in faults.items():
        shop.at(moment, code)
    done = shop.open().project.cli("fix", "--json")
    answer = json.loads(done.stdout)
    assert (answer["status"], messages(done)) == ("fixed", []), answer["message"]
    assert answer["message"] == "1 failing test now passes, the other one still passes."
    shop.assert_unharmed()


MODEL = """
from tests.model_server import ModelServer, Say
with ModelServer(Say("```python\\ndef total(price, tax):\\n", finish="hang")) as server:
    print(server.url, flush=True)
    server.asked.wait()
    print("asked", flush=True)
    server.closing.wait()
"""


def test_the_model_server(shop):
    shop.open({"shop.py": "def total(price, tax):\n    return 0\n"})
    options = {"cwd": Path(__file__).parents[2], "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", MODEL], **options) as model:
        try:
            url = model.stdout.readline().strip()
            flags = ["--model", "openai:scripted", "--model-url", url, "--budget", "40"]
            with ThreadPoolExecutor(1) as pool:
                run = pool.submit(shop.project.cli, "fix", "--json", *flags)
                run.add_done_callback(lambda _: model.kill())
                assert model.stdout.readline() == "asked\n"
                model.kill()
        finally:
            model.kill()
    [message] = messages(run.result())
    assert "openai:scripted" in message and url in message
    assert json.loads(run.result().stdout)["status"] == "unfixed"
    shop.assert_unharmed()
    kinds = [note["kind"] for note in shop.project.json("memory", "list")["notes"]]
    assert "rejected_solution" not in kinds
    with ModelServer(f"```python\n{FIXED}```") as server:
        answer = shop.project.json("fix", env=server.env)
    assert (answer["status"], answer["rung"]) == ("fixed", "model")


def test_the_chroma_server(shop, chroma, monkeypatch):  # noqa: F811
    monkeypatch.setenv("REGREEN_EMBEDDER", "local")
    flags = {"memory.chroma_url": chroma.url, "memory.deadline": 100}
    warnings = []
    workspace = Workspace(shop.open().root, flags=flags, warn=lambda said: warnings.append(said))
    assert workspace.notes.search("is tax part of the total?")
    assert warnings == []
    shop.at("fresh-failing", f"os.kill({chroma.pid}, signal.SIGKILL)")
    assert workspace.repairs.fix(Job()).status == "fixed"
    [warning] = warnings
    assert "Chroma server" in warning
    assert workspace.notes.search("is tax part of the total?")
    assert warnings == [warning]
    shop.assert_unharmed()
