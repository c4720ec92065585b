"""`regreen watch`, through a real terminal and through a pipe."""

import os
import re
import select
import signal
import struct
import subprocess
import time

import pytest

from regreen.api import Workspace
from tests.server.workspaces.rows import left_running, start_cli

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and terminals")

SECRET = "hunter2-Zq81-plain-words"
OLD = "def total(price, tax):\n    return price\n"
RIGHT = "def total(price, tax):\n    if tax:\n        return price + tax\n    return price\n"
SLIP = RIGHT.replace("price + tax", "price - tax")
TESTS = r"""
    from shop import total

    def test_total():
        assert total(7, 5) == 12, "\x1b]0;title\x07\x1b[2J " + open(".env").read()

    def test_no_tax():
        assert total(7, 0) == 7

    def test_more():
        assert total(10, 3) == 13
    """
_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Watching:
    def __init__(self, project, scratch, columns=None):
        """With `columns` it has a terminal of that width, and otherwise a pipe."""
        import fcntl
        import termios

        self.all, self._read, self.scratch = "", 0, scratch
        scratch.mkdir()
        self.ours, theirs = os.openpty() if columns else os.pipe()
        if columns:
            fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 60, columns, 0, 0))
            self.modes = lambda: termios.tcgetattr(self.ours)
            self.modes_before = self.modes()

        def set_up():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if columns:
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        kept = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
        self.child = start_cli(
            *(project, "watch"),
            env=kept | {"TERM": "xterm", "TMPDIR": str(scratch), "REGREEN_EMBEDDER": "none"},
            stdin=theirs if columns else subprocess.DEVNULL,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=set_up,
        )
        os.close(theirs)

    def _more(self, seconds):
        try:
            data = select.select([self.ours], [], [], seconds)[0] and os.read(self.ours, 1 << 16)
        except OSError:
            return False
        self.all += (data or b"").decode(errors="replace")
        return bool(data)

    def until(self, *words):
        """The first new screen that has them all; from a pipe, all that is new."""
        while True:
            for found in re.finditer(r"(?s)(?:(?!\x1b\[H).)+", self.all[self._read :]):
                screen = _CODE.sub("", found[0].removeprefix("[H"))
                if all(word in " ".join(screen.split()) for word in words):
                    self._read += found.end()
                    return screen
            assert self._more(90), _CODE.sub("", self.all[-6000:])

    def press(self, keys):
        # Keys that come before a question is ready for them are dropped.
        while self.modes()[3] == self.modes_before[3] and not keys.endswith("\n"):
            time.sleep(0.01)
        os.write(self.ours, keys.encode())

    def ends_cleanly(self, status):
        while self._more(30):
            pass
        assert self.child.wait(30) == status, self.all[-2000:]
        assert (left_running(), list(self.scratch.iterdir())) == ([], [])
        if "\x1b[?1049h" in self.all:
            assert self.all.rindex("\x1b[?1049l") > self.all.rindex("\x1b[?1049h")
            assert self.all.rindex("\x1b[?25h") > self.all.rindex("\x1b[?25l")
            assert self.modes() == self.modes_before


@pytest.fixture
def watch(project, tmp_path):
    started = []

    def watch(columns=None):
        started.append(Watching(project, tmp_path / "tmp", columns))
        return started[-1]

    files = {"shop.py": OLD, "test_shop.py": TESTS, ".gitignore": ".env\nbuild/\n__pycache__/\n"}
    project.write(files | {".env": f"SHOP_PASSWORD={SECRET}\n"}).commit()
    project.write({"shop.py": RIGHT, "build/kept": ""})
    yield watch
    for each in started:
        each.child.kill()
        each.child.wait()
        os.close(each.ours)


def test_a_slip_is_shown_with_its_values_and_fixed_with_two_keys(project, watch):
    terminal = watch(columns=44)
    terminal.until("3 passed", "Waiting for a change")
    project.write({"shop.py": SLIP})
    screen = terminal.until("2 failed, 1 passed", "ready: press f", "Waiting for a change")
    words = " ".join(screen.split())
    assert "seems to have a slip at shop.py:3" in words
    assert "Your edit shop.py:3 3 │ return price - tax" in words
    assert "price = 7, tax = 5" in words
    assert max(map(len, screen.replace("\r", "").split("\n"))) <= 44
    terminal.press("n")
    terminal.until("Failure 2 of 2", "test_more")
    terminal.press("f")
    terminal.until("+ return price + tax", "y Apply it", "changes nothing")
    assert project.read("shop.py") == SLIP
    terminal.press("y")
    terminal.until("3 passed", "Applied to shop.py.")
    assert project.read("shop.py") == RIGHT
    assert SECRET not in terminal.all and "SHOP_PASSWORD" in terminal.all
    assert "\x1b]" not in terminal.all and "\x1b[2J" not in terminal.all
    terminal.press("q")
    terminal.ends_cleanly(0)


def test_a_rejection_keeps_its_reason_and_the_tests_can_be_updated(project, watch):
    project.write({"shop.py": RIGHT}).commit().write(
        {"shop.py": RIGHT.replace("+ tax", "+ 2 * tax")}
    )
    terminal = watch(columns=100)
    terminal.until("2 failed", "ready: press u")
    terminal.press("u")
    terminal.until("== 17", "changes nothing")
    terminal.press("r")
    terminal.until("Why is it wrong?")
    terminal.press("The tax counts once.\n")
    terminal.until("Rejected.")
    [note] = Workspace(project.root).notes.all()
    assert "The tax counts once." in note.note.body and "== 12" in project.read("test_shop.py")
    terminal.press("\x03")
    terminal.ends_cleanly(130)


def test_a_pipe_gets_plain_lines_and_a_newer_change_ends_the_run(project, watch, tmp_path):
    log = watch()
    log.until("3 passed")
    project.write({"build/out.py": "", ".shop.py.swp": "x", "shop.py~": "x"})
    project.write({"more/test_slow.py": "import time\ndef test_slow():\n    time.sleep(25)\n"})
    assert log.until("changed.").split() == ["more/test_slow.py", "changed."]
    time.sleep(0.5)
    project.write({"more/test_slow.py": "def test_slow():\n    assert 1 + 1 == 3\n"})
    log.until("more/test_slow.py::test_slow", "assert (1 + 1) == 3", "1 failed, 3 passed")
    assert "4 passed" not in log.all and "\x1b" not in log.all
    project.write({"shop.py": "import time\ntime.sleep(25)\n" + RIGHT})
    log.until("shop.py changed.")
    log.child.send_signal(signal.SIGTERM)
    log.ends_cleanly(130)
