import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from regreen.api import Workspace
from regreen_experts.core.job import Job
from regreen_experts.notes.failures import symptoms_of
from regreen_experts.notes.logs import symptoms_in
from regreen_memory import Note, Symptom, body_of

FILES = {
    "pytest.ini": "",
    "shop.py": """
        import json

        class Cart:
            def load(self, text):
                try:
                    return {}["cached"]
                except KeyError:
                    return parse(text)

        def parse(text):
            return json.loads(text)

        def total(prices):
            return sum(prices) + 1
        """,
    "test_shop.py": """
        import pytest
        from shop import Cart, total

        class TestCart:
            def test_load(self):
                cart = Cart()
                cart.load("{")

        @pytest.mark.parametrize("price", [1.5, 2])
        def test_total(price):
            print("E   noise")
            assert total([price]) == price
        """,
}
LOAD = ("test_shop.py::TestCart::test_load", "JSONDecodeError", ("shop.py::load", "shop.py::parse"))
TOTAL = ("test_shop.py::test_total[1.5]", "AssertionError", ())


def log_of(project, *options):
    command = [sys.executable, "-m", "pytest", *options]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout


@pytest.mark.parametrize("style", ["--tb=long", "--tb=short", "--tb=native", "--color=yes"])
def test_every_style_of_traceback_gives_the_same_failures(project, style):
    log = log_of(project.write(FILES), style)
    in_ci = "".join(f"2026-03-25T10:00:00.1234567Z {line}\r\n" for line in log.splitlines())
    for text in (log, in_ci):
        load, total = symptoms_in(text, project.root)
        assert [(s.test, s.exception, s.frames) for s in (load, total)] == [LOAD, TOTAL]
        assert total.message.startswith("assert 2.5 == 1.5")
        assert total.code[-1] == "assert total([price]) == price"


def test_a_log_and_a_run_recall_each_other(project, monkeypatch):
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    log, workspace = log_of(project.write(FILES)), Workspace(project.root)
    failures = workspace.repairs.run_tests(Job()).failures
    ran, pasted = symptoms_of(workspace.snapshot(), failures), symptoms_in(log, project.root)
    assert [replace(s, message=s.message.split("\n")[0]) for s in ran] == [
        replace(s, message=s.message.split("\n")[0]) for s in pasted
    ]
    notes = workspace.notes
    notes.add(Note(kind="case", title="Pasted", body=body_of(symptoms=pasted[:1])))
    notes.add(Note(kind="case", title="Ran", body=body_of(symptoms=ran[1:])))
    assert [each.note.title for each in notes.recall(failures=failures[:1], wait=True)] == [
        "Pasted"
    ]
    assert [each.note.title for each in notes.search("", log_of(project, "-k", "2"))] == ["Ran"]

    chance, lines = random.Random(4), log.split("\n")
    for _ in range(200):
        mangled = [line[: chance.choice([3, 999, 999])] for line in lines if chance.random() < 0.8]
        for symptom in symptoms_in("\n".join(mangled), project.root):
            assert Symptom.read(symptom.text()).test == symptom.test


def test_a_traceback_from_another_machine(project):
    log = r"""Traceback (most recent call last):
  File "C:\ci\work\shop.py", line 9, in parse
    return json.loads(text)
  File "C:\Python312\Lib\json\__init__.py", line 346, in loads
    return _default_decoder.decode(s)
ValueError: no good
"""
    assert symptoms_in(log, project.write(FILES).root) == (
        Symptom("no good", "", "ValueError", ("shop.py::parse",)),
    )


def test_a_summary_alone(project):
    assert symptoms_in("FAILED a/test_b.py::test_c - KeyError: 'd'", project.root) == (
        Symptom("'d'", "a/test_b.py::test_c", "KeyError"),
    )


def test_any_other_log_keeps_its_trouble(project):
    chatter = [f"step {number} done" for number in range(500)]
    log = "\n".join([*chatter, "Error: connect ECONNREFUSED", "    at net.js:1", *chatter])
    (symptom,) = symptoms_in(log, project.root)
    assert symptom == Symptom("Error: connect ECONNREFUSED\n    at net.js:1\nstep 0 done")
