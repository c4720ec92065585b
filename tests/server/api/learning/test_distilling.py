import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

from regreen.api import Workspace
from regreen_experts.pipelines.trajectory import Suspected, Trajectory, Tried
from tests.model_server import ModelServer, Refuse
from tests.server.api.learning.shop import SHOP
from tests.server.api.learning.talks import lesson, lessons
from tests.server.workspaces.rows import start_cli

REASON = "Lowering the threshold broke test_not_below, as 49.5 then ships free."
LESSON = lessons(lesson(REASON, "rejected_solution", "Lowering the threshold in shipping"))
NOTED = ["rejected_solution: Lowering the threshold in shipping"]


@pytest.fixture
def ended(project):
    """Keep a run, as the end of a repair does."""
    project.write(SHOP)

    def keep(id="1", tries=3):
        tried = Tried("model", "Lower it", "failed", REASON, "-    x = 50\n+    x = 49\n", False)
        run = Trajectory(
            id=f"20260301-100000-00000{id}",
            started=datetime.now(UTC),
            seconds=1,
            pipeline="repair",
            status="fixed",
            message="Comparing with at least made fifty ship free.",
            suspects=(Suspected("cart.py", "shipping", 8, 1, ()),),
            attempts=(tried,) * tries,
        )
        workspace = Workspace(project.root)
        workspace.runs.keep(run)
        return workspace

    return keep


def test_a_run_is_cut_retried_once_and_anchored(ended, regreen, use, notes):
    fix_as_failure = lesson("Comparing with at least made fifty ship free", "rejected_solution")
    with ModelServer("Sure: {", lessons(fix_as_failure), "No.", LESSON) as server:
        use(server)
        ended("1", tries=1)
        assert regreen("status", "--json")["memory"]["waiting"] == 0
        ended("2", tries=500)
        ended("3")
        [note] = regreen("learn", "runs", "--json")["notes"]
        assert "no new run" in regreen("learn", "runs")
    assert len(server.prompts) == 4
    assert len(server.prompts[0].partition("<record>\n")[2].partition("\n</record>")[0]) == 8192
    assert notes() == NOTED
    assert "cart.py::shipping" in regreen("memory", "show", note["id"])


def test_a_dead_model_loses_no_run_and_a_garbled_one_is_not_asked_forever(ended, regreen, use):
    with ModelServer(Refuse(401), "No.") as server:
        use(server)
        learning = ended().learning
        regreen("learn", "runs", status=2)
        assert learning.waiting() == 1
        assert regreen("learn", "runs", "--json", status=1)["failed"] == 1
    assert (learning.waiting(), len(server.requests)) == (0, 3)


def test_with_no_model_nothing_waits(ended, monkeypatch):
    assert ended().learning.waiting() == 0
    monkeypatch.delenv("REGREEN_MODEL")
    assert ended("2").learning.waiting() == 0


async def test_an_idle_editor_distils(ended, start, use):
    with ModelServer(LESSON) as server:
        use(server)
        learning = ended().learning
        editor = await start(plugin=True)
        editor.open("cart.py")
        await editor.until(lambda: not learning.waiting() and editor.received["notesChanged"][1:])
        assert REASON in (await editor.hover("cart.py", "shipping")).replace("\\", "")


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX terminal")
def test_a_command_in_a_terminal_is_distilled_after_it_has_ended(project, use, notes):
    symptom = f"{REASON} " * 5
    project.write(SHOP)
    ours, theirs = os.openpty()
    with ModelServer(lambda prompt: LESSON if "<record>" in prompt else "I can't tell.") as server:
        options = ("--model", "openai:scripted", "--model-url", f"{server.url}/v1")
        streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
        environment = os.environ | {"TERM": "dumb"}
        start_cli(
            project, "diagnose", "--symptom", symptom, *options, env=environment, **streams
        ).wait(90)
        deadline = time.monotonic() + 90
        while NOTED[0] not in notes() and time.monotonic() < deadline:
            time.sleep(0.5)
    os.close(ours)
    os.close(theirs)
    assert NOTED[0] in notes()
