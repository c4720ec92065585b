"""The real bugs as projects on disk. Run as a module, it downloads and lays out all of them."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from tests.benchmarks.bugs import checkout
from tests.projects import CACHE

HERE = Path(__file__).parent
TUNING, UNREAD = HERE / "cases.jsonl", HERE / "unread.jsonl"
_VENV = CACHE / "regreen-dev" / "bugs-venv"
_PYTHON = _VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
_TWELVE = (
    *("boltons", "click", "funcy", "humanize", "isodate", "mistune"),
    *("parse", "schedule", "semver", "sqlparse", "tabulate", "tinydb"),
)
"""The tuning libraries that are enough for a benchmark which fits nothing."""


class Place(msgspec.Struct, frozen=True):
    file: str
    symbol: str


class Case(msgspec.Struct, frozen=True):
    """One line of a case file; the README tells what the fields mean."""

    id: str
    package: str
    fixed_version: str
    buggy_version: str
    places: tuple[Place, ...]
    failing_tests: tuple[str, ...]
    test_paths: tuple[str, ...]
    pythonpath: str
    pytest_args: tuple[str, ...]
    baseline_failing: tuple[str, ...]
    changed_lines: int
    failure_type: str
    in_traceback: bool

    def folder(self, *, fixed=False):
        """The project, laid out once in the cache. Read it, but change only a `copy`."""
        folder = CACHE / "regreen-dev" / "bugs" / self.id / ("fixed" if fixed else "buggy")
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                partial = Path(scratch, "project")
                checkout.lay_out(msgspec.to_builtins(self), partial, fixed=fixed)
                partial.rename(folder)
        return folder

    def copy(self, destination, *, fixed=False):
        return Path(shutil.copytree(self.folder(fixed=fixed), destination))


def load_cases(names=()):
    """The cases with these ids, of these libraries, or in `tuning`, `twelve` or `unread`.

    With no name it gives the tuning cases, so that nothing runs an unread one by accident.
    """
    decoder = msgspec.json.Decoder(Case)
    cases = [
        (case, {case.id, case.package, group, *["twelve"] * (case.package in _TWELVE)})
        for group, file in (("tuning", TUNING), ("unread", UNREAD))
        for case in decoder.decode_lines(file.read_bytes())
    ]
    if unknown := sorted(set(names).difference(*(called for _, called in cases))):
        libraries = ", ".join(sorted({case.package for case, _ in cases}))
        sys.exit(f"No case or library is called {unknown[0]}. The libraries are {libraries}.")
    return [case for case, called in cases if called.intersection(names or ["tuning"])]


def interpreter():
    """The Python that runs the cases' tests. It has nothing of Regreen installed."""
    if not _PYTHON.exists():
        sys.exit("The cases' environment is missing. Run `make bugs` first.")
    return _PYTHON


def set_up():
    if sys.version_info[:2] != (3, 11):
        print("The cases were checked on Python 3.11; others may fail elsewhere.", file=sys.stderr)
    if not _PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", _VENV], check=True)
    requirements = HERE / "requirements.txt"
    subprocess.run([_PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
    for case in load_cases(["tuning", "unread"]):
        case.folder()
        case.folder(fixed=True)


if __name__ == "__main__":
    set_up()
