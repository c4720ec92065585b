"""The cause and both sides, in the terminal."""

import io
import json

from regreen.cli.terminal import Terminal
from tests.server.changes import SUBJECT, forget_a_package, raise_the_fee


def test_apply_shows_both_sides_and_asks_which(project, command, monkeypatch):
    source = raise_the_fee(project).read("fees.py")
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    monkeypatch.setattr(Terminal, "can_ask", property(lambda _: True, lambda *_: None), False)
    monkeypatch.setattr("atexit.register", lambda *_: None)
    status, out, error = command("fix", "--apply", "--budget", "2")
    explanation = out.split("\n")[1]
    assert out.startswith("Cause\n") and SUBJECT in explanation
    assert (out + error).count(explanation.strip()) == 1
    shown = ["Update the tests", "== 16", "Put the code back", "+++ b/fees.py", "Your choice"]
    places = [out.find(words) for words in shown]
    assert -1 not in places and places == sorted(places), out
    assert "1  Update the tests\n  2  Put the code back" in error
    assert (status, project.read("fees.py")) == (0, source)
    assert "total(10) == 16" in project.read("test_cart.py")


def test_updated_tests_go_on_a_branch_from_a_report(project, command):
    case = '<testcase classname="test_cart" name="test_small_order"><failure/></testcase>'
    raise_the_fee(project).write({"junit.xml": f"<testsuite>{case}</testsuite>"})
    flags = "--update-tests", "--junit", "junit.xml", "--branch", "update", "--json"
    status, out, _ = command("fix", *flags)
    answer = json.loads(out)
    assert (status, answer["status"], answer["cause"]) == (0, "updated", "changed_behaviour")
    commit = project.git("show", "update").decode()
    assert "Update test_small_order" in commit and answer["explanation"] in commit
    assert "+    assert total(10) == 16" in commit and "a/fees.py" not in commit


def test_a_missing_package_gets_its_command_and_no_other_advice(project, command):
    forget_a_package(project)
    status, out, _ = command("fix")
    assert status == 1 and "pip install" in out.partition("\nNext\n")[2]
    assert "--budget" not in out and "model" not in out
    answer = json.loads(command("diagnose", "--json")[1])
    assert (answer["cause"], answer["basis"]) == ("environment", "cause")
    assert answer["root_cause"] == answer["explanation"] == out.split("\n")[1].strip()
    assert "pip install" in answer["next_steps"][0] and "repair" not in answer["suggestion"]
