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

import hatch_build
from tests.wheel import checks
from tests.wheel.checks import SCRIPTS, TOOLS, TOP, WHEEL_VENV

USERS = dict(os.environ)
"""Read before a test moves HOME: an installer needs this user's index settings and caches."""
SHOP = {
    "shop.py": "def total(price, tax):\n    return price - tax\n",
    "test_shop.py": "from shop import total\n\ndef test_total():\n    assert total(7, 5) == 12\n",
    "pytest.ini": "",
}
OUTLINES = """
from regreen_experts.core.patch import Change
from regreen_experts.languages.shared.checks.interface import new_syntax_error
from regreen_experts.symbols.languages import all_languages, file_grammars, query
for language in all_languages():
    query(language, "definitions", "imports", "references", "variables")
for suffix in file_grammars():
    assert new_syntax_error(Change("a" + suffix, None, "<script>((</"))
"""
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


def dependencies():
    settings = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))
    hook = hatch_build.Dependencies(
        str(TOP), settings["tool"]["hatch"]["metadata"]["hooks"]["custom"]
    )
    hook.update(metadata := {})
    return metadata["dependencies"]


def oldest_dependencies():
    """Each held to the release series of its lower bound."""
    for need in dependencies():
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


@pytest.mark.parametrize(
    ("platform", "version", "left_out"),
    [
        ("x86_64-apple-darwin", "3.14", {"chromadb", "onnxruntime"}),
        ("x86_64-unknown-linux-musl", "3.12", {"chromadb", "onnxruntime"}),
        ("aarch64-pc-windows-msvc", "3.13", {"chromadb", "tree-sitter-language-pack"}),
    ],
)
def test_each_dependency_has_a_wheel_for(platform, version, left_out, monkeypatch):
    if "musl" in platform:
        monkeypatch.setattr(hatch_build, "platform_tags", lambda: ["musllinux_1_2_x86_64"])
    command = [uv.find_uv_bin(), "pip", "compile", "-", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", version]
    wanted = "\n".join(dependencies())
    done = subprocess.run(command, input=wanted, env=USERS, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    names = set(re.findall(r"(?m)^([\w-]+)==", done.stdout))
    assert {"chromadb", "onnxruntime", "tree-sitter-language-pack"} - names == left_out


def test_without_the_pack_of_grammars_and_without_onnxruntime(folder, project):
    """As on Windows on ARM and on Alpine together."""
    missing = ("chromadb", "onnxruntime", "tree-sitter-language-pack")
    needs = [need.partition(";")[0] for need in dependencies() if not need.startswith(missing)]
    install(uv.find_uv_bin(), "venv", "--python", sys.executable, folder)
    pip = (uv.find_uv_bin(), "pip", "install", "--python", folder)
    install(*pip, *needs)
    install(*pip, "--no-deps", wheel())
    regreen = folder / SCRIPTS / "regreen"
    doctor = checks.answer_of(regreen, project.write(SHOP).root, "doctor")
    assert checks.answer_of(regreen, project.root, "fix")["status"] == "fixed"
    [note] = [check for check in doctor["checks"] if check["name"] == "installation"]
    assert note["state"] == "note" and "onnxruntime" in note["found"] and "Vue" in note["found"]
    subprocess.run([folder / SCRIPTS / "python", "-c", OUTLINES], check=True)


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
