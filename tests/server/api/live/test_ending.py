"""A newer edit ends a run, and an idle session ends its processes."""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from regreen.api import Job
from tests.following import User


def until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_cancel_stops_an_endless_test_and_its_fixture_cleans_up(project, tmp_path):
    tests = f"""
        import pathlib, pytest, shop

        @pytest.fixture
        def held():
            (flag := pathlib.Path({str(flag := tmp_path / "held")!r})).touch()
            yield
            flag.unlink()

        def test_count(held):
            assert shop.count() == 1
        """
    files = {"shop.py": "def count():\n    return 1\n", "test_shop.py": tests}
    with User(project.write(files), test_timeout=600) as user:
        user.save()
        job = Job()
        threading.Thread(target=lambda: (until(flag.exists), time.sleep(0.1), job.cancel())).start()
        assert user.edit("shop.py", "return 1", "while True: pass", job=job) == []
        assert not flag.exists()
        assert user.edit("shop.py", "while True: pass", "return 2") == ["test_count"]


def test_a_test_that_takes_its_process_down_hides_no_other(user):
    crash = "return __import__('os')._exit(3) if net < 150 else 0"
    assert user.edit("shop.py", "if net > 100:", f"{crash}\n    if net:") == ["test_large"]
    assert user.save(rests=True) == ["test_large", "test_small"]


def test_an_idle_session_leaves_nothing_and_starts_again(user):
    def copies():
        return list(Path(tempfile.gettempdir()).glob(f"regreen-copies-{os.getpid()}-*"))

    def probes():
        children = psutil.Process().children(recursive=True)
        return [own for own in children if own.is_running() and own.name().startswith("python")]

    assert copies() and (probes() or sys.platform != "linux")
    user.workspace.live.idle_seconds = 0.05
    user.save(rests=True)
    until(lambda: not (copies() or probes()))
    assert user.edit("shop.py", "net + fee()", "net - fee()") == ["test_small"]
    assert user.ran == ["test_small", "test_large"]


def test_a_new_variable_is_seen_with_no_edit(project, tmp_path):
    test = "import os\nMODE = os.environ['MODE']\n\ndef test_mode():\n    assert MODE == 'b'\n"
    (variables := tmp_path / "variables").write_text("MODE=a\n")
    with User(project.write({"test_mode.py": test}), env_file=str(variables)) as user:
        assert user.save(rests=True) == ["test_mode"]
        variables.write_text("MODE=b\n")
        assert user.save() == []
