import subprocess
import sys

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from tests.server.api.learning.shop import SHOP, add_test, edit

FIXED = (
    "case: Change `return 0 if amount > threshold else 5`"
    " to `return 0 if amount >= threshold else 5` in shipping"
)


@pytest.fixture
def failing(project):
    """Each run is a new workspace's, as with the command line."""
    project.write(SHOP).commit("Start")
    return lambda: len(Workspace(project.root).repairs.run_tests(Job()).failures)


def test_a_fix_by_hand_and_the_edit_that_was_taken_back(project, failing, notes, regreen):
    add_test(project)
    assert failing() == 1
    edit(project, "= 50", "= 51")
    assert failing() == 1
    edit(project, "= 51", "= 50\n    print(amount)")
    edit(project, "    return 0 if amount >", "    # Fifty counts.\n    return 0 if amount >=")
    assert failing() == 0

    assert notes() == [
        FIXED,
        "rejected_solution: Change `threshold = 50` to `threshold = 51` in shipping",
    ]
    case, rejected = sorted(regreen("memory", "list", "--json")["notes"], key=lambda n: n["kind"])
    assert "assert 5 == 0" in case["body"]
    assert "print" not in case["body"]
    assert "`test_free_at_fifty` still failed" in rejected["body"]
    assert not case["shared"]

    # What was learned repairs the same bug when it comes back.
    edit(project, ">= threshold", "> threshold").commit("Bring the bug back, with its test")
    assert regreen("fix", "--apply", "--json")["rung"] == "memory"


def test_an_edit_that_broke_another_test_is_rejected(project, failing, notes, regreen):
    add_test(add_test(project), "\n\ndef test_not_below():\n    assert shipping(49.5) == 5\n")
    assert failing() == 1
    edit(project, "= 50", "= 49")
    assert (failing(), notes()) == (1, [])
    edit(edit(project, "= 49", "= 50"), "> threshold", ">= threshold")
    assert failing() == 0
    assert notes() == [
        FIXED,
        "rejected_solution: Change `threshold = 50` to `threshold = 49` in shipping",
    ]
    assert "but broke `test_not_below`" in regreen("memory", "export")


def test_test_first_work_leaves_no_note(project, failing, notes):
    tests = "import cart\n"
    code = project.read("cart.py") + "\n\ndef tax(amount):\n    return {}\n"
    for number, (check, body) in enumerate(
        [("cart.tax(0) == 0", "0 * amount"), ("cart.tax(10) == 2", "amount // 5")]
    ):
        tests += f"\n\ndef test_{number}():\n    assert {check}\n"
        project.write({"test_tax.py": tests})
        assert failing() == 1
        project.write({"cart.py": code.format(body)})
        assert failing() == 0
        project.commit("A step")
    assert notes() == []


def test_mending_the_test_or_undoing_a_slip_is_no_fix(project, failing, notes):
    edit(add_test(project), "amount - amount", "amount + amount")
    assert failing() == 2
    edit(edit(project, "amount + amount", "amount - amount"), "(50)", "(51)", "test_cart.py")
    assert (failing(), notes()) == (0, [])


def test_runs_in_a_terminal_count_too(project, failing, notes):
    learning = Workspace(add_test(project).root).learning
    for status in (1, 0):
        done = subprocess.run([sys.executable, "-B", "-m", "pytest"], cwd=project.root)
        assert done.returncode == status
        learning.saw_last_failed()
        if status:
            edit(project, "> threshold", ">= threshold")
    assert notes() == [FIXED]


def test_the_off_switch(project, failing, notes):
    add_test(project).write({".regreen/config.yaml": "learn:\n  own_fixes: false\n"})
    assert failing() == 1
    edit(project, "> threshold", ">= threshold")
    assert (failing(), notes()) == (0, [])
