"""One bug for every workspace, and the checks that they share."""

import os
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import uv

from regreen.api import Workspace
from regreen_experts.core.job import Job
from tests.processes import still_running

BUGGY = "def total(price, tax):\n    return price - tax\n"
FIXED = BUGGY.replace("-", "+")
TEST = "from shop import total\n\n\ndef test_total():\n    assert total(7, 5) == 12\n"
SHOP = {"shop.py": BUGGY, "test_shop.py": TEST}
SLOW = {
    "shop.py": """
        def total(price, tax, fee, discount):
            net = price - discount
            gross = net - tax
            return gross + fee
        """,
    "test_shop.py": """
        import time
        from shop import total

        def test_total():
            found = total(70, 5, 3, 11)
            time.sleep(0.8)
            assert found == 67
        """,
}
"""Its search goes on for some seconds after it has found the fix."""


def repairs(project, **flags):
    """One worker spares the CPU, and the budget is for a busy machine."""
    return Workspace(project.root, flags={"workers": 1, "budget": 240} | flags).repairs


def fix(project, *tests, **flags):
    return repairs(project, **flags).fix(Job(), tests)


def locate(project, *tests, **flags):
    return repairs(project, **flags).locate(Job(), tests)


def changed_lines(repair):
    return [
        (change.file, line.strip())
        for change in repair.patch.changes
        for hunk in change.hunks()
        for line in hunk.lines
    ]


def assert_fixed(repair, file="shop.py", line="return price + tax"):
    assert repair.status == "fixed", repair.message
    assert changed_lines(repair) == [(file, line)], repair.patch.diff()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".venv" not in path.parts)
    return {path: path.read_bytes() for path in files}


def make_environment(folder, *, with_pytest=True):
    """A real virtual environment, and its interpreter. It borrows our packages, to stay offline."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    if with_pytest:
        Path(paths["purelib"], "zz_borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")


def install(python, *arguments):
    command = [uv.find_uv_bin(), "pip", "install", "--quiet", "--offline", "--no-build-isolation"]
    subprocess.run([*command, "--no-deps", "--python", python, *arguments], check=True)


def left_running():
    """The processes that this test started, directly or not, and that outlive a short wait."""
    for _ in range(30):
        left = still_running()
        if not left:
            break
        time.sleep(0.1)
    return left


def start_cli(project, *arguments, **options):
    command = [sys.executable, "-P", "-m", "regreen", *arguments]
    return subprocess.Popen(command, cwd=project.root, **options)
