"""`regreen eval`."""

import json
from pathlib import Path

import pytest

from regreen.api import Workspace
from regreen_experts.evaluation.experiments import pass_k
from regreen_experts.evaluation.staging import from_commit


def check_files(answer, name):
    raw, plot = map(Path, answer["files"])
    assert (raw.name, json.loads(raw.read_bytes())["summary"]) == (name, answer["summary"])
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_search(project, regreen):
    titles = ("Refunds need an idempotency key", "Invoice totals are rounded twice")
    refunds, invoices = (
        regreen("memory", "add", "--kind", "pitfall", "--title", title)[0]["id"] for title in titles
    )
    cases = f"""
        Questions:
          - text: refunds idempotency key
            expect: {refunds[:6].upper()}

          - {{text: invoice totals rounded, expect: [{invoices}]}}
          - {{text: invoice totals rounded, expect: [{refunds}]}}
          - text: the weather on Mars
            expect:
    """
    project.write({"cases.yaml": cases})
    project.write({"cases.yaml": ("\ufeff" + project.read("cases.yaml")).encode()})
    answer, _ = regreen("eval", "search", "cases.yaml", "--top-k", 2)
    shares = {"hit_k": {"1": 0.6667, "2": 0.6667}, "mrr": 0.6667, "empty": 1}
    assert answer["summary"] == {"questions": 4, **shares}
    check_files(answer, "search.json")


def test_pass_k_is_the_chance_that_all_of_k_runs_succeed():
    assert pass_k([[True, False, True, True], [False] * 4]) == {1: 0.375, 2: 0.25, 3: 0.125, 4: 0}


@pytest.mark.parametrize(
    ("cases", "problem"),
    [
        ("", "has no `bugs`"),
        ("format: 2", "has format 2"),
        ("bugs: {folder: a}", "must be a list"),
        ("bugs: [a]", "bug 1 must hold lines"),
        ("bugs: [{foldr: a}]", "bug 1: `foldr` is unknown"),
        ("bugs: [{id: a}]", "bug a: give either"),
        ("bugs: [{folder: .}, {folder: .}]", "2 bugs are called ."),
        ("bugs: [{folder: .}, {folder: gone}]", "bug gone: gone is not a folder"),
        ("bugs: [{folder: ., fixed: .}]", "the same source files"),
        ("bugs: [{commit: --all}]", "git finds no commit --all"),
    ],
)
def test_a_bad_case_file_is_named_before_anything_runs(project, regreen, cases, problem):
    project.write({"cases.yaml": cases})
    answer, _ = regreen("eval", "trajectory", "cases.yaml")
    assert (answer["exit"], problem in answer["message"]) == (2, True), answer
    assert not (project.root / "regreen-eval").exists()


def test_a_commit_is_its_tests_and_data_with_the_source_from_before(project):
    project.write({"a.py": "x = 1\n", "old.py": "", "data.bin": b"\xff1"}).commit()
    project.write({"a.py": "x = 2\n", "new.py": "", "test_a.py": "#\n", "data.bin": b"\xff2"})
    project.commit()
    project.write({"a.py": "x = 3\n", "later.py": "", "data.bin": b"\xff3"}).commit()
    project.write({"untracked.py": "", ".env": ""})
    (project.root / "old.py").unlink()
    bug = from_commit("a", project.root, "HEAD~", ())
    sources = bug.index.sources
    assert sources.files == [".env", "a.py", "data.bin", "old.py", "test_a.py"]
    assert (sources.read("a.py"), sources.data("data.bin")) == ("x = 1\n", b"\xff2")
    assert [(c.file, c.after) for c in bug.fix.changes] == [("a.py", "x = 2\n"), ("new.py", "")]


def test_a_bug_from_git_is_repaired_without_hindsight_and_leaves_no_trace(project, regreen):
    good = project.read("shop/cart.py")
    project.write({"shop/cart.py": good.replace(">=", ">")}).commit()
    project.write({"shop/cart.py": good}).commit()
    regreen("memory", "add", "--kind", "case", "--title", "shipping must use >= LIMIT")
    project.write({"cases.yaml": "bugs: [{id: limit, commit: HEAD}, {id: sound, folder: .}]"})
    answer, _ = regreen("eval", "trajectory", "cases.yaml", "--budget", 240, "-o", "../out")
    limit = answer["results"][0]
    assert (limit["trajectory"]["rung"], limit["is_known_fix"]) == ("search", True)
    assert (limit["failure"], limit["notes"]) == ("", 0)
    assert (answer["summary"]["runs"], answer["summary"]["fixed"]) == (1, 1)
    assert (list(answer["left_out"]), answer["exit"]) == (["sound"], 1)
    check_files(answer, "trajectory.json")
    workspace = Workspace(project.root)
    assert (len(workspace.notes.all()), workspace.runs.list()) == (1, [])
    assert project.read("shop/cart.py") == good
