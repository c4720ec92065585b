"""`regreen demo`."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from regreen import api
from regreen.api import RegreenError
from regreen.cli.options import AsJson
from regreen.cli.output import print_json, stdout, text
from regreen.cli.terminal import Terminal
from regreen.cli.views import show_repair

_PROJECT = Path(__file__).parent.parent / "demo_project"
_TESTS = "tests/test_checkout.py"
_RECEIPT = """\
from shop.pricing import discount


def savings(cart, coupon):
    return f"You saved {discount(cart.subtotal(), coupon) / 100:.2f}"
"""
_SLIP = "1. A slip. We add a test to a copy of a small shop, and it fails. No model is used."
_RENAME = "2. An unfinished rename. We rename a function, and miss two files. One has no test."
_NEW_FEE = "3. Outdated tests. We commit a higher shipping fee, and leave the tests as they are."
_NO_GIT = "With git installed, the demo also finishes a rename and updates a test."


def demo(as_json: AsJson = False) -> int:
    """Repair a slip, finish a rename and update a test in a bundled project, with no model."""
    out, records, has_failed = stdout(), [], False
    with tempfile.TemporaryDirectory(prefix="regreen-demo-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "shop")
        shutil.copytree(_PROJECT, root, ignore=shutil.ignore_patterns("__pycache__"))
        _leave_the_users_settings(scratch)
        # It ends in seconds; the budget only keeps a busy machine from cutting it short.
        flags = {"python": sys.executable, "model": "none", "budget": 300}
        for title in _scenes(root):
            terminal = Terminal()
            terminal.prints_causes = not as_json
            if not as_json:
                out.line(text(title, "bold cyan"))
                out.line()
            workspace = api.Workspace(root, flags=flags, warn=terminal.warn)
            repair = terminal.work(workspace.repairs.fix)
            records.append(api.repair_record(repair, workspace.codebase()))
            if not as_json:
                show_repair(out, workspace, repair, terminal.causes)
                out.line()
            proved = next((each for each in (repair, *repair.alternatives) if each.is_proved), None)
            if proved is None:
                has_failed = True
                break
            for change in proved.patch.changes:
                (root / change.file).write_bytes(change.after.encode())
    if as_json:
        print_json(records[0] | {"more": records[1:]})
    else:
        last = "Now try `regreen fix` in a project of yours that has a failing test."
        out.line(text(last if shutil.which("git") else f"{_NO_GIT} {last}", "dim"))
    return int(has_failed)


def _leave_the_users_settings(scratch: str) -> None:
    """They are for the user's own projects, and their memory gets no note of this one."""
    for name in [name for name in os.environ if name.startswith(("REGREEN_", "PYTEST_", "GIT_"))]:
        del os.environ[name]
    os.environ.update(REGREEN_HOME=f"{scratch}/home", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")


def _scenes(root: Path) -> Iterator[str]:
    """Breaks the project in one way after another. The caller mends it in between."""
    if not shutil.which("git"):
        yield _SLIP
        return
    tests = (root / _TESTS).read_bytes()
    (root / _TESTS).write_bytes(tests[: tests.rindex(b"def test_")])
    (root / "shop/receipt.py").write_bytes(_RECEIPT.encode())
    _git(root, "init")
    _commit(root, "Open the shop")
    (root / _TESTS).write_bytes(tests)
    yield _SLIP
    _commit(root, "Ship for free from fifty")
    for file in ("shop/pricing.py", _TESTS):
        _replace(root / file, "discount", "coupon_value")
    yield _RENAME
    _commit(root, "Rename discount")
    _replace(root / "shop/pricing.py", "SHIPPING = 495", "SHIPPING = 595")
    _commit(root, "New carrier contract")
    yield _NEW_FEE


def _replace(path: Path, old: str, new: str) -> None:
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def _commit(root: Path, subject: str) -> None:
    _git(root, "add", "--all", "--force")
    _git(
        root, "-c", "user.name=Regreen", "-c", "user.email=demo@localhost", "commit", "-m", subject
    )


def _git(root: Path, *arguments: str) -> None:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    if done.returncode:
        raise RegreenError(
            f"git failed in the demo: {done.stderr.decode(errors='replace').strip()}"
        )
