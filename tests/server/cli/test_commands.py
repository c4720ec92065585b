import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.server.workspaces.rows import BUGGY, FIXED, SHOP, contents


def test_fix_prints_a_diff_that_git_applies_and_changes_nothing(project):
    before = contents(project.write(SHOP).commit().root)
    answer = project.json("fix")
    assert contents(project.root) == before
    assert (answer["status"], answer["rung"], answer["exit"]) == ("fixed", "search", 0)
    assert answer["evidence"] and not answer["applied"]
    assert answer["failures"][0]["test"] == "test_shop.py::test_total"
    project.write({"fix.diff": answer["diff"].encode()}).git("apply", "fix.diff")
    assert project.read("shop.py") == FIXED
    again = project.json("fix")
    assert (again["status"], again["diff"], again["rung"], again["exit"]) == (
        "passing",
        "",
        None,
        0,
    )


def test_locate(project):
    project.write(SHOP | {"shop.py": BUGGY + "\n\ndef unused():\n    return 1\n"})
    best = project.json("locate", ".")["suspects"][0]
    assert (best["file"], best["symbol"], best["line"]) == ("shop.py", "total", 2)
    assert 0 < best["score"] <= 1 and best["reasons"]


def test_the_demo_shows_its_work_and_leaves_nothing(project, private_home, tmp_path):
    (tmp_path / "tmp").mkdir()
    mine = {"REGREEN_PYTHON": "gone", "PYTEST_ADDOPTS": "--mine", "TMPDIR": str(tmp_path / "tmp")}
    done = project.cli("demo", env=mine)
    assert done.returncode == 0, done.stderr
    shown = ["Cause", "assert 5495 == 5000", "shop/pricing.py:14", "+    if goods >= FREE", "Fixed"]
    shown += ["Finish the change", "+++ b/shop/receipt.py", "New carrier contract"]
    shown += ["Update the tests", "== 5594", "Put the code back", "Your choice"]
    places = [done.stdout.find(words) for words in shown]
    assert -1 not in places and places == sorted(places), done.stdout
    assert contents(private_home) == contents(tmp_path) == {}


def test_doctor_says_what_it_found(project):
    answer = project.write(SHOP).json("doctor")
    found = {check["name"]: check["found"] for check in answer["checks"]}
    assert (answer["status"], answer["exit"]) == ("ok", 0)
    assert sys.executable in found["interpreter"]
    assert found["runner"] == f"pytest {pytest.__version__}"
    assert "REGREEN_MODEL" in found["settings"]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["fix", "--budget", "soon"], "--budget"),
        (["fix", "--model", "gpt"], "ollama:NAME"),
        (["fix", "--aply"], "--apply"),
        (["locate", "--python", "gone/python"], "gone"),
        (["locate", "test_shop.py", ".."], "outside the project"),
    ],
)
def test_wrong_use_names_the_cause(project, arguments, told):
    answer = project.write(SHOP).json(*arguments)
    assert (answer["status"], answer["exit"]) == ("error", 2)
    assert told in answer["message"]


def test_an_error_goes_to_stderr_without_a_traceback(project):
    done = project.write(SHOP | {".regreen/config.yaml": "bugdet: 5"}).cli("fix")
    assert (done.returncode, done.stdout) == (2, "")
    assert (
        done.stderr
        == "error: .regreen/config.yaml: `bugdet` is not a setting. Did you mean `budget`?\n"
    )


def test_an_unapproved_interpreter_is_not_run(project):
    script = f"#!/bin/sh\ntouch '{project.root}/ran'\n"
    project.write(SHOP | {"python.sh": script, ".regreen/config.yaml": "python: python.sh"})
    (project.root / "python.sh").chmod(0o755)
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]
    done = project.cli("locate", env={"REGREEN_PYTHON": "", "PATH": path})
    assert done.stderr.count("regreen approve") == 1
    assert not (project.root / "ran").exists()


def test_starting_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "regreen", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == f"regreen {version('regreen')}\n"
    assert "typer" in loaded
    assert not loaded & {"chromadb", "httpx", "pygls", "tree_sitter", "yaml"}


def test_an_edit_made_during_the_repair_is_kept(project):
    edited = f"# Mine\n{BUGGY}".encode()
    conftest = f"""
        from pathlib import Path

        Path({str(project.root / "shop.py")!r}).write_bytes({edited!r})
        """
    answer = project.write(SHOP | {"conftest.py": conftest}).json("fix", "--apply")
    assert (answer["status"], project.read("shop.py")) == ("fixed", "# Mine\n" + FIXED)
