"""Each installer and each Python, set up by `make test-install`. The installs use the network."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest
import uv

from tests.wheel import checks
from tests.wheel.checks import SCRIPTS, TOOLS, TOP, WHEEL_VENV

USERS = dict(os.environ)
"""Read before a test moves HOME: an installer needs this user's index settings and caches."""
SHOP = {
    "shop.py": "def total(price, tax):\n    return price - tax\n",
    "test_shop.py": "from shop import total\n\ndef test_total():\n    assert total(7, 5) == 12\n",
    "pytest.ini": "",
}
RECALL = """
from pathlib import Path
import sys
from regreen.api import Workspace
from regreen_memory import Note
notes = Workspace(Path.cwd(), warn=print).notes
notes.add(Note(kind="pitfall", title="Never use floats for money", body="Use Decimal and round."))
for _ in range(3):
    assert notes.search(sys.argv[1])
print("chromadb" in sys.modules)
"""


@pytest.fixture
def folder(tmp_path):
    """For an installation, which is too large for pytest to keep."""
    yield tmp_path / "installed"
    shutil.rmtree(tmp_path / "installed", ignore_errors=True)


def install(*command, **variables):
    variables = {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=USERS | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel():
    [built] = TOP.glob("build/wheel/*.whl")
    return built


def oldest_dependencies():
    """Each held to the release series of its lower bound."""
    needs = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    for need in needs:
        name, lowest = re.fullmatch(r"([\w-]+)(?:>=|==)([\d.]+)(?:[,;].+)?", need).groups()
        yield f"{name}=={'.'.join([*lowest.split('.'), '0'][:2])}.*"


def python(version):
    return TOOLS / f"python{version}" / "bin" / "python"


def test_pip_from_a_git_address(folder, project):
    # The dependencies are those that pip installed for the wheel, and are borrowed from there.
    venv.create(folder, symlinks=True)
    packages = next(folder.rglob("site-packages"))
    (packages / "borrowed.pth").write_text(str(next(WHEEL_VENV.rglob("site-packages"))))
    pip = (folder / SCRIPTS / "python", "-m", "pip")
    install(
        *pip, "install", "--no-compile", "--ignore-installed", "--no-deps", f"git+{TOP.as_uri()}"
    )
    assert (packages / "regreen_experts").is_dir()
    checks.assert_the_demo_runs(folder / SCRIPTS / "regreen", project.root)


def test_pipx(folder, project):
    pipx = (TOOLS / "pipx" / SCRIPTS / "pipx", "install", "--pip-args=--no-compile", wheel())
    homes = {f"PIPX_{name}": folder / name for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    install(*pipx, PIPX_DEFAULT_BACKEND="pip", **homes)
    checks.assert_the_demo_runs(folder / "BIN_DIR" / "regreen", project.root)


@pytest.mark.parametrize("version", ["oldest dependencies", "3.12", "3.13", "3.14", "3.15"])
def test_uv_tool_on_each_python_repairs_a_project_on_3_9(folder, project, version):
    tool = (uv.find_uv_bin(), "tool", "install", "--no-python-downloads", wheel())
    options, pytest_version = ("--python", python(version)), "pytest"
    if version == "oldest dependencies":
        floors = folder.with_name("floors.txt")
        floors.write_text("\n".join(oldest_dependencies()))
        options, pytest_version = ("--python", sys.executable, "-c", floors), "pytest==7.0.0"
    install(*tool, *options, UV_TOOL_DIR=folder, UV_TOOL_BIN_DIR=folder / "bin")
    regreen = folder / "bin" / "regreen"
    checks.assert_the_demo_runs(regreen, project.root)

    theirs = project.write(SHOP).root / ".venv"
    install(uv.find_uv_bin(), "venv", "--python", python("3.9"), theirs)
    install(uv.find_uv_bin(), "pip", "install", "--python", theirs, pytest_version)
    assert "Python 3.9." in str(checks.answer_of(regreen, project.root, "doctor"))
    assert checks.answer_of(regreen, project.root, "fix", "--apply")["status"] == "fixed"

    # The demo leaves most dependencies unused.
    if version in ("oldest dependencies", "3.15"):
        checks.assert_the_web_view_is_served(regreen, project.root)
        checks.assert_the_servers_answer(regreen, project.root)
    recall = [folder / "regreen" / SCRIPTS / "python", "-c", RECALL]
    if version == "3.15":
        said = subprocess.check_output([*recall, "Decimal"], cwd=project.root, text=True)
        assert said.count("onnxruntime is not installed") == 1
    elif version in ("oldest dependencies", "3.14"):
        question = "rounding errors in currency amounts"
        assert subprocess.check_output([*recall, question], cwd=project.root) == b"True\n"
