"""Repositories with several languages, and tools that are named by a command."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from regreen.api import Workspace
from regreen_experts.core.errors import RegreenError
from tests.languages.shops import CART_TEST_JAVA, GO, JAVA, NODE, RUST, VITEST, install, under
from tests.languages.sitting import contents, told

PYTHON = {"tool/test_tool.py": "def test_tool():\n    pass\n"}
MIXED = PYTHON | under("api", GO) | under("web", NODE) | {"pyproject.toml": ""}
GO_TEST, NODE_TEST = "api/cart_test.go::TestFreeFrom50", "web/cart.test.js::free from 50"
NODE_JUNIT = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml"]


@pytest.fixture
def only_node(tmp_path, monkeypatch, toolchains):
    (tmp_path / "bin").mkdir()
    for name in ("node", "git"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def test_each_test_goes_to_its_own_runner(sit):
    shop = sit(MIXED)
    run = shop.run()
    assert set(told(run)) == {GO_TEST, NODE_TEST} and len(run.passed) == 3
    assert set(shop.run("web", "tool").outcomes) == {
        NODE_TEST,
        "web/cart.test.js::other totals",
        "tool/test_tool.py::test_tool",
    }
    mend = ("web/cart.js", "> 50", ">= 50")
    assert shop.passes([NODE_TEST, "tool/test_tool.py::test_tool"], mend) == [True]
    assert shop.passes([NODE_TEST, GO_TEST], mend) == [False]


def test_a_missing_toolchain_leaves_the_other_packages_working(sit, project, only_node):
    shop = sit(MIXED)
    assert set(told(shop.run())) == set(told(shop.run())) == {NODE_TEST}
    [warning] = shop.warnings
    assert "The tests in api need `go`, which is not on PATH. Install Go" in warning
    with pytest.raises(RegreenError, match="need `go`"):
        shop.run(GO_TEST)
    runners = [each for each in project.json("doctor")["checks"] if each["name"] == "runner"]
    assert [each["state"] for each in runners] == ["ok", "note", "ok"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (RUST, "The tests need `cargo`, which is not on PATH. Install Rust"),
        (JAVA, "The tests need `mvn`, which is not on PATH. Install Maven"),
        ({"build.gradle": "", CART_TEST_JAVA: ""}, "The tests need `gradle`, which is not on PATH"),
        ({"build.sbt": "", CART_TEST_JAVA: ""}, "set `test_command` and `junit_xml`"),
    ],
)
def test_a_missing_toolchain_is_one_message(sit, only_node, files, words):
    with pytest.raises(RegreenError) as raised:
        sit(files).run()
    assert words in str(raised.value) and "\n" not in str(raised.value)


def test_a_configured_command_leads_to_a_fix(project, private_home):
    # A report of the user's own last run says nothing of a candidate.
    stale = '<testsuite><testcase name="free from 50"/></testsuite>'
    project.write(NODE | {"junit.xml": stale})
    settings = private_home / "regreen/config.yaml"
    settings.parent.mkdir()
    settings.write_text(f"test_command: {NODE_JUNIT}\njunit_xml: junit.xml\nbudget: 600\n")
    before = contents(project.root)
    answer = project.json("fix")
    assert answer["status"] == "fixed" and "+  if (total >= 50) {" in answer["diff"]
    assert contents(project.root) == before


@pytest.mark.parametrize(
    ("script", "pattern", "words"),
    [
        ("print('hello')", "*.xml", "hello\nIt wrote no results to *.xml"),
        ("open('a.xml', 'w').write('<testsuite>')", "*.xml", "a.xml is not a JUnit XML report"),
        ("", "../*.xml", "must be a path inside the project"),
        ("", "", "Set both `test_command`"),
    ],
)
def test_a_command_without_results_says_why(sit, script, pattern, words):
    with pytest.raises(RegreenError) as raised:
        sit(NODE, test_command=[sys.executable, "-c", script], junit_xml=pattern).run()
    assert words in str(raised.value)


def test_a_commands_compile_error_has_a_place(sit):
    files = {name: text.replace("return 5", "return five") for name, text in GO.items()}
    run = sit(files, test_command="go test", junit_xml="*.xml").run()
    assert told(run) == {"cart_test.go": ("CompileError", "cart.go:7")}


def test_a_report_from_ci_leads_to_a_branch(project, tmp_path):
    project.write(NODE).commit()
    # The job ran in another folder, as it would on another machine.
    job = shutil.copytree(project.root, tmp_path / "job")
    subprocess.run(NODE_JUNIT, cwd=job, check=False)
    options = ["--junit", str(job / "junit.xml"), "--branch", "fix", "--budget", "600"]
    assert project.json("fix", *options)["status"] == "fixed"
    assert b"total >= 50" in project.git("show", "fix:cart.js")
    assert project.git("status", "--porcelain", "--ignored") == b""


def test_vitests_report_names_its_test(project):
    install(project, "vitest")
    project.write(under("web", VITEST))
    vitest = ["node", os.path.join("..", "node_modules/vitest/vitest.mjs"), "run"]
    options = ["--reporter=junit", "--outputFile=junit.xml"]
    subprocess.run([*vitest, *options], cwd=project.root / "web", check=False)
    failed = Workspace(project.root).testing.failed_in([project.root / "web/junit.xml"])
    assert failed == ["web/src/cart.test.ts::shipping::free from 50"]


def test_no_candidate_reaches_a_service_before_that_is_allowed(sit):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        test = f"""
            require("node:test")("talks", (t, done) => {{
              const socket = require("node:net").connect({port}, "127.0.0.1");
              setTimeout(() => {{ socket.destroy(); done(); }}, 2000);
            }});
        """
        shop = sit(NODE | {"cart.test.js": test})
        assert shop.run().passed
        with pytest.raises(RegreenError, match=f"a server at localhost:{port}.*--allow-services"):
            shop.run(edit=("cart.js", "> 50", ">= 50"))
