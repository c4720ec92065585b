"""Large projects from PyPI. Run as a module, it downloads them and makes their environment."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.bugs.checkout import download, read_archive
from tests.projects import CACHE, Project, private_environment

VERSIONS = {"mpmath": "1.3.0", "django": "5.2.7", "sympy": "1.14.0"}
_NEEDS = ("pytest==8.4.2", "hypothesis==6.140.2", "asgiref==3.9.2", "sqlparse==0.5.3")
_FOLDER = CACHE / "regreen-dev" / "large"
_DJANGO_SETTINGS = """
    runner: django
    test_command: tests/runtests.py --parallel 1
    env: {PYTHONPATH: .}
"""


def interpreter(name):
    """The Python that runs a project's tests. It has nothing of Regreen installed."""
    program = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    return _FOLDER / ("venv-sympy" if name == "sympy" else "venv") / program


def environment(name, home):
    """That of a new user, with the settings that the project needs."""
    Project(home).write({"regreen/config.yaml": _DJANGO_SETTINGS} if name == "django" else {})
    return private_environment(home) | {"REGREEN_PYTHON": str(interpreter(name))}


def test_command(name, file):
    """The interpreter's arguments with which the project's own people run one file of tests."""
    if name != "django":
        return ["-m", "pytest", "--quiet", file]
    label = file.removeprefix("tests/").removesuffix(".py").replace("/", ".")
    return ["tests/runtests.py", "--parallel", "1", label]


def copy(name, destination):
    """A git repository, as a user would have it, with no bytecode yet."""
    if not (_FOLDER / name).is_dir():
        sys.exit(f"{name} is missing. Run `make large-projects` first.")
    project = Project(Path(shutil.copytree(_FOLDER / name, destination)))
    project.git("update-index", "--refresh")
    return project


def _lay_out(name):
    files = read_archive(download(name, VERSIONS[name], source=True))
    with tempfile.TemporaryDirectory(dir=_FOLDER) as scratch:
        project = Project(Path(scratch, name)).write(files)
        project.write({".gitignore": "__pycache__/\n.hypothesis/\n.pytest_cache/\n"})
        project.git("init", "--quiet")
        # So many files would start a `git gc` that outlives the move.
        project.git("config", "gc.auto", "0")
        project.commit(f"Release {VERSIONS[name]}").root.rename(_FOLDER / name)


def set_up():
    _FOLDER.mkdir(parents=True, exist_ok=True)
    for name in VERSIONS:
        if not (_FOLDER / name).is_dir():
            _lay_out(name)
        python = interpreter(name)
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        more = [f"mpmath=={VERSIONS['mpmath']}"] if name == "sympy" else []
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_NEEDS, *more], check=True)


if __name__ == "__main__":
    set_up()
