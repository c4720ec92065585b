"""A project whose test lets a fault strike at a chosen moment, and what must hold afterwards."""

import os
import re
import signal
import subprocess
import textwrap
import threading
import time
from pathlib import Path

from regreen.folders import config_folder
from tests.processes import still_running
from tests.projects import Project

BUGGY = "def total(price, tax):\n    return price - tax\n"
FIXED = BUGGY.replace("-", "+")
NOTE = "---\nkind: pitfall\nanchors: [shop.py::total]\n---\n# The total includes the tax\n"
TEST = """
    from shop import total


    def test_free(strike):
        strike("passing")
        assert total(0, 0) == 0


    def test_total(strike):
        result = total(7, 5)
        strike("cured" if result == 12 else "failing")
        assert result == 12
    """
CONFTEST = """
    import os, pathlib, signal, subprocess, time
    import pytest


    @pytest.fixture
    def strike(pytestconfig):
        process = "warm" if pytestconfig.option.assertmode == "plain" else "fresh"

        def strike(moment):
            fault = pathlib.Path({folder!r}, f"{{process}}-{{moment}}.fault")
            try:
                code = fault.rename(fault.with_suffix(".struck")).read_text()
            except OSError:
                return
            exec(code)

        return strike
    """


def fill(folder):
    """Code that fills the disk of this folder."""
    return f"subprocess.run(['dd', 'if=/dev/zero', 'of={folder}/filler', 'bs=4k', 'count=2000'])"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def messages(done):
    return re.findall(r"(?m)^(?:warning|error): .*|^Traceback", done.stderr)


class Shop:
    def __init__(self, project):
        self.project, self.root = project, project.root
        self._folder = project.root.parent / "faults"
        self._folder.mkdir()
        self.temp = Path(os.environ["TMPDIR"])

    def open(self, more=None):
        files = {"shop.py": BUGGY, "test_shop.py": TEST, ".regreen/notes/tax.md": NOTE}
        files["conftest.py"] = CONFTEST.format(folder=str(self._folder))
        files[".regreen/config.yaml"] = "workers: 1\nbudget: 240\ntest_timeout: 300\n"
        Project(config_folder()).write({"config.yaml": f"allow_writes: [{self._folder}]"})
        self.project.write(files | (more or {}))
        self._before = self._files()
        return self

    def at(self, moment, code):
        """`fresh` or `warm` for the process, then `passing`, `failing` or `cured` for the test."""
        (self._folder / f"{moment}.fault").write_text(textwrap.dedent(code))

    def from_outside(self, moment, code, first="", then=""):
        """Confined code is denied it, so the test waits for it, between `first` and `then`."""
        due, done = (str(self._folder / f"{moment}.{end}") for end in ("due", "done"))

        def strike():
            if until(Path(due).exists):
                exec(code, {"os": os, "signal": signal, "subprocess": subprocess})
                Path(done).touch()

        threading.Thread(target=strike, daemon=True).start()
        waiting = f"open({due!r}, 'w')\nwhile not os.path.exists({done!r}): time.sleep(0.02)"
        self.at(moment, f"{first}\n{waiting}\n{then}")

    def _files(self):
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def assert_tidy(self):
        """Every fault has struck, and has left no process and no copy."""
        assert not list(self._folder.glob("*.fault"))
        assert until(lambda: not still_running()), still_running()
        assert not os.listdir(self.temp), os.listdir(self.temp)

    def assert_unharmed(self):
        self.assert_tidy()
        assert self._files() == self._before

    def assert_the_next_run_works(self):
        answer = self.project.json("fix", "--apply")
        assert (answer["status"], answer["warnings"]) == ("fixed", []), answer["message"]
        assert self.project.read("shop.py") == FIXED
