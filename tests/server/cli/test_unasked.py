"""What `--apply` and `--branch` write with no question."""

import json

import pytest

from regreen.api import Workspace
from regreen.cli.applying import apply_if_agreed
from regreen.cli.terminal import Terminal
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.results import Run
from regreen_experts.pipelines.report import Repair, Task
from tests.server.workspaces.rows import BUGGY, FIXED, SHOP, TEST, fix

HOPELESS = {"test_other.py": "def test_other():\n    assert False\n"}


@pytest.fixture
def command(command):
    """The same with `--json`."""

    def with_json(*arguments):
        status, out, _ = command(*arguments, "--json")
        return json.loads(out) | {"exit": status}

    return with_json


def test_a_partial_fix_is_not_written(project, command):
    project.write(SHOP | HOPELESS)
    answer = command("fix", "--apply")
    assert (answer["status"], answer["applied"], answer["exit"]) == ("partial", False, 1)
    assert answer["diff"] and project.read("shop.py") == BUGGY


def test_a_doubtful_patch_that_leaves_a_failure_is_partial(project):
    project.write(SHOP | HOPELESS | {"shop.py": FIXED}).commit().write({"shop.py": BUGGY})
    repair = fix(project, budget=20)
    assert repair.status == "partial" and repair.doubt and repair.message.startswith(repair.doubt)


@pytest.mark.parametrize(
    ("pipeline", "after", "is_asked"),
    [
        ("refactor", "import os\n" + FIXED, True),
        ("codegen", "import os\n" + FIXED, True),
        ("codegen", "import os\n" + BUGGY + "def total():\n    pass\n", True),
        ("codegen", "import os, re\n" + BUGGY + "def more():\n    pass\n", False),
        ("typehint", "import os\n" + BUGGY.replace("tax)", "tax: int)"), False),
    ],
)
def test_an_unverified_change_of_existing_code_is_asked_about(project, pipeline, after, is_asked):
    project.write({"shop.py": "import os\n" + BUGGY})
    patch = Patch((Change("shop.py", project.read("shop.py"), after),))
    task = Task("", pipeline, "user", (), (), "shop.py", ())
    repair = Repair("unverified", "", Run({}), patch, task=task)
    assert bool(Workspace(project.root).repairs.question_before_writing(repair)) == is_asked


def test_data_that_changes_while_the_question_stands_is_noticed(project, monkeypatch):
    test = TEST.replace("== 12", "== int(open('total.txt').read())")
    repair = fix(project.write(SHOP | {"test_shop.py": test, "total.txt": "12"}))
    terminal = Terminal()
    terminal.can_ask = True
    monkeypatch.setattr(terminal, "ask", lambda question: project.write({"total.txt": "35"}))
    with pytest.raises(RegreenError, match="the fix does not hold"):
        apply_if_agreed(terminal, Workspace(project.root, flags={"workers": 1}), repair, "Apply?")
    assert project.read("shop.py") == BUGGY


def test_a_branch_is_made_only_if_the_fix_holds_without_uncommitted_changes(project, command):
    old = "from shop import total\ndef test_old():\n    assert total(3, 1) == 2\n"
    project.write({"shop.py": BUGGY, "test_old.py": old}).commit()
    project.write({"test_shop.py": TEST, "test_old.py": ""})
    answer = command("fix", "--branch", "fix")
    assert (answer["status"], answer["branch"]) == ("error", None)
    assert "test_old.py::test_old would not pass" in answer["message"] and answer["diff"]
    project.git("commit", "--quiet", "--message", "Drop the old test", "test_old.py")
    assert command("fix", "--branch", "fix")["branch"] == "fix"
