"""The mined cases, and the environment in which their tests run. Run as a module, it makes that."""

import json
import subprocess
import sys
from pathlib import Path

from tests.projects import CACHE

HERE = Path(__file__).parent
TUNED_ON = (
    *("add_trailing_comma", "cachetools", "click", "flask", "itsdangerous", "jinja2"),
    *("marshmallow", "mistune", "sqlparse", "structlog", "tenacity", "tinydb", "tomlkit"),
    *("apispec", "hyperframe", "jwt", "mdformat", "pathspec", "prettytable", "python_multipart"),
    *("pyupgrade", "wtforms"),
)
_VENV = CACHE / "regreen-dev" / "changes-venv"
PYTHON = _VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def load_cases(names=(), file=HERE / "cases.jsonl"):
    """The cases that match every name: an id, a package, a kind, `tuning` or `unread`."""
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    ids = {name for name in names if any(name == case["id"] for case in cases)}
    wanted = set(names) - ids
    cases = [case for case in cases if wanted <= _words(case) and (not ids or case["id"] in ids)]
    return cases or sys.exit(f"No case matches {' '.join(names)}.")


def _words(case):
    return {case["package"], case["kind"], "tuning" if case["package"] in TUNED_ON else "unread"}


def clone_of(case, clones):
    clone = clones / case["repository"].partition("/")[2]
    return (
        clone if clone.is_dir() else sys.exit(f"{clone} must be a clone of {case['repository']}.")
    )


def set_up():
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", _VENV], check=True)
    requirements = HERE / "requirements.txt"
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)


if __name__ == "__main__":
    set_up()
