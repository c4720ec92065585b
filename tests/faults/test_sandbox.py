"""The `sandbox` setting, under the real bubblewrap."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from tests.faults.shop import FIXED

REACHING = """
    import os, pathlib, socket, tempfile

    def test_the_copy(): pathlib.Path("made").write_text("x")
    def test_a_temporary_file(tmp_path): tempfile.mkstemp(dir=tmp_path); tempfile.TemporaryFile()
    def test_its_own_server():
        with socket.create_server(("127.0.0.1", 0)) as own:
            socket.create_connection(own.getsockname()).close()

    def test_out_the_project(): pathlib.Path({root!r}, "made").write_text("x")
    def test_out_a_link(): pathlib.Path("linked", "made").write_text("x")
    def test_out_another_folder(): pathlib.Path({other!r}, "also").write_text("x")
    def test_out_a_port(): socket.create_connection(("127.0.0.1", {port})).close()
    def test_out_a_socket():
        with socket.socket(socket.AF_UNIX) as client: client.connect({other!r} + "/socket")
    def test_out_a_process(): os.kill({pid}, 0)
    """


@pytest.fixture
def reaching(project, small_disk):
    """Tests that reach for what this test has set up around the project."""
    # The sandbox replaces /tmp, so this has to lie elsewhere.
    other = small_disk(Path("/mnt"))
    with socket.create_server(("127.0.0.1", 0)) as port, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(other / "socket"))
        unix.listen()
        places = {"root": str(project.root), "other": str(other), "pid": os.getpid()}
        project.write({"test_reach.py": REACHING.format(port=port.getsockname()[1], **places)})
        (project.root / "linked").symlink_to(other)
        yield other


def failing(project, **flags):
    run = Workspace(project.root, flags=flags).repairs.run_tests(Job())
    assert len(run.outcomes) == 9
    return sorted(test.partition("::")[2] for test in run.outcomes.keys() - set(run.passed))


def test_nothing_outside_the_copy_is_written_or_reached(project, reaching):
    command = [sys.executable, "-m", "pytest", "--junitxml=report.xml"]
    for runner in ({}, {"runner": "command", "test_command": command, "junit_xml": "report.xml"}):
        stopped = failing(project, sandbox=True, **runner)
        assert len(stopped) == 6 and all(name.startswith("test_out_") for name in stopped)
    assert os.listdir(reaching) == ["socket"]
    assert not (project.root / "made").exists()
    assert failing(project, sandbox=False, allow_services=True) == []


def test_a_repair_works_inside(shop):
    answer = shop.open().project.json("fix", "--apply", env={"REGREEN_SANDBOX": "true"})
    assert (answer["status"], answer["warnings"]) == ("fixed", []), answer["message"]
    assert shop.project.read("shop.py") == FIXED
    shop.assert_tidy()


def test_a_project_can_turn_it_on_but_not_off(project):
    project.write({".regreen/config.yaml": "sandbox: true"})
    assert Workspace(project.root).settings().runner.sandbox
    (home := Path(os.environ["REGREEN_HOME"])).mkdir()
    (home / "config.yaml").write_text("sandbox: true")
    project.write({".regreen/config.yaml": json.dumps({"sandbox": False})})
    assert Workspace(project.root).settings().runner.sandbox


@pytest.mark.parametrize("cause", ["needs bubblewrap", "No permission"])
def test_without_a_working_bubblewrap_no_test_runs(project, tmp_path, monkeypatch, cause):
    ran, program = tmp_path / "ran", tmp_path / "bwrap"
    project.write({"test_it.py": f"open({str(ran)!r}, 'w')\n\ndef test_it(): pass"})
    if cause == "No permission":
        program.write_text("#!/bin/sh\necho 'bwrap: No permission' >&2; exit 1")
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RegreenError, match=cause):
        Workspace(project.root, flags={"sandbox": True}).repairs.run_tests(Job())
    assert not ran.exists()
