"""The private parts of pytest that the probe uses still do what it needs of them."""

import subprocess
import sys
from pathlib import Path

import regreen_experts

PROBE = Path(regreen_experts.__file__).parent / "runners" / "pytest" / "probe"
TESTS = """
import pytest

log = []

@pytest.fixture(scope="module")
def shared():
    log.append("up")
    yield
    log.append("down")

class TestCart:
    def test_total(self, shared):
        print("Captured")
        log.append(hasattr(self, "used"))
        self.used = True
        assert False
"""
SCRIPT = """
import pathlib, sys
sys.path.append(sys.argv[1])
import pytest
from regreen_probe import pytest_private as private

texts, broken = [], []

class Twice:
    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self):
        raised = (yield).excinfo
        broken.append(private.broken_conftest(raised and raised[1]))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self):
        report = (yield).get_result()
        texts.extend([(report.longreprtext, report.capstdout)] * report.failed)

    def pytest_runtestloop(self, session):
        [item] = session.items
        for _ in range(2):
            private.forget_last_run(item)
            private.render_no_traceback(item)
            private.run_unreported(item, item.parent)
        assert item.module.log == ["up", False, False]
        private.tear_down(session, None)
        assert item.module.log[3:] == ["down"]
        return True

assert pytest.main(["test_cart.py"], plugins=[Twice()]) == 0
assert texts == [("", "Captured\\n")] * 2, texts
pathlib.Path("conftest.py").write_text("1 / 0")
pytest.main(["test_cart.py"], plugins=[Twice()])
assert broken == [None, pathlib.Path("conftest.py").resolve()], broken
assert pytest.main.__module__.startswith(private.PACKAGE + ".")
"""


def test_one_collected_test_runs_twice_as_if_anew(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    project.write({"test_cart.py": TESTS})
    command = [sys.executable, "-c", SCRIPT, PROBE]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
