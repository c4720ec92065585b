"""A fix for text that the user has changed since."""

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from tests.server.workspaces.rows import BUGGY, FIXED, SHOP, TEST, fix, repairs


def test_a_fix_is_carried_over_only_where_it_still_holds_and_is_needed(project):
    repair = fix(project.write(SHOP))

    def again(files):
        return repairs(project.write(SHOP | files)).verify_again(Job(), repair)

    moved = again({"shop.py": "import os\n" + BUGGY + "RATE = 2\n"})
    assert (moved.status, moved.fixed_tests) == ("fixed", repair.fixed_tests)
    assert moved.patch.changes[0].after == "import os\n" + FIXED + "RATE = 2\n"

    assert again({"shop.py": BUGGY.replace("-", "*")}) is None
    assert again({"test_shop.py": TEST.replace("12", "2")}) is None
    assert again({"test_shop.py": TEST + "def test_new():\n    assert total(3, 1) == 2\n"}) is None
    (project.root / "test_shop.py").unlink()
    assert repairs(project).verify_again(Job(), repair) is None


@pytest.mark.parametrize(
    ("file", "text", "outdates"),
    [
        ("tests/pytest.ini", "[pytest]\nfilterwarnings = error\n", True),
        ("rates.json", "[1, 2]", True),
        ("new.csv", "", True),
        ("data/deep/ignored.txt", "22", True),
        (".env", "RATE=22", True),
        (".regreen/config.yaml", "test_timeout: 5", True),
        (".regreen/config.yaml", "budget: 5", False),
        (".regreen/notes/a.md", "", False),
        (".pytest_cache/v/cache/lastfailed", "{}", False),
        (".shop.py.swp", "", False),
    ],
)
def test_what_outdates_a_proof(project, file, text, outdates):
    data = dict.fromkeys(("tests/pytest.ini", "rates.json", "data/deep/ignored.txt", ".env"), "")
    workspace = Workspace(project.write(SHOP | data | {".gitignore": "data\n.env"}).root)
    before = workspace.repairs.basis(workspace.snapshot())
    project.write({file: text})
    assert (workspace.repairs.basis(workspace.snapshot()) != before) == outdates
