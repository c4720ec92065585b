"""The plugins that run only some of a project's tests are turned off."""

import subprocess

import pytest

from regreen_experts.core.job import Job
from tests.applications.parts import PYTHON, workspace

CART = {
    "cart.py": "def free(n):\n    return n > 50\n",
    "test_new.py": "from cart import free\ndef test_edge():\n    assert free(50)\n",
    "test_old.py": "from cart import free\ndef test_old():\n    assert not free(50)\n",
}


@pytest.mark.parametrize(
    "options",
    [
        "--testmon",
        "--testmon-forceselect",
        "--picked",
        "--splits 2 --group 1",
        "--num-shards 9 --shard-id 3",
        "--test-group-count 2 --test-group 1",
    ],
)
def test_all_tests_run(project, real_parts, monkeypatch, options):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    project.write(CART | {"pytest.ini": f"[pytest]\naddopts = {options}\n"}).commit()
    subprocess.run([PYTHON, "-m", "pytest"], cwd=project.root, capture_output=True)
    run = workspace(project).repairs.run_tests(Job())
    assert (run.passed, len(run.failures), run.gaps) == (["test_old.py::test_old"], 1, ())
