"""A context with a real error and no test runner, for the causes that need no run."""

import json
import subprocess
import sys

import msgspec

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.symbols import SymbolIndex

TEST = "tests/test_cart.py"
_RUN = f"""
import json, os, sys, traceback
test = {TEST!r}
try:
    names = {{}}
    exec(compile(open(test, "rb").read(), os.path.abspath(test), "exec"), names)
    test += "::test_it"
    names["test_it"]()
except Exception as error:
    places = [(f.filename, f.lineno, f.name) for f in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        places, message = [*places, (error.filename, error.lineno, "")], error.msg
    frames = [
        dict(file=os.path.relpath(file).replace(os.sep, "/"), line=line, function=name)
        for file, line, name in places
        if file.startswith(os.getcwd()) and ".venv" not in file
    ]
    phase = "call" if "::" in test else "collect"
    kind = type(error).__name__
    print(json.dumps(dict(test=test, exception=kind, message=message, frames=frames, phase=phase)))
"""


class NoRuns:
    def __init__(self, python):
        self.settings = RunnerSettings(str(python))


def shop(source, body="f()", head="from shop.cart import *"):
    """A package with one module, and one test of it."""
    test = f"{head}\n\ndef test_it():\n    {body}\n"
    return {".gitignore": ".venv\n", "shop/__init__.py": "", "shop/cart.py": source, TEST: test}


def python_of(project):
    paths = (project.root / ".venv" / name for name in ("bin/python", "Scripts/python.exe"))
    return next((path for path in paths if path.exists()), sys.executable)


def context_of(project, *failures):
    """Without failures, that of running the project's one test."""
    python = python_of(project)
    if not failures:
        command = [python, "-B", "-W", "error", "-c", _RUN]
        said = subprocess.run(command, cwd=project.root, capture_output=True, check=True).stdout
        failures = (msgspec.convert(json.loads(said), Failure),)
    return Context(SymbolIndex(Sources(project.root)), NoRuns(python), failures)


def found(finder, project, *failures):
    return finder.find(Job(), context_of(project, *failures))


def error(exception, message, file, line=1, test=""):
    """As a runner of another language reports it."""
    phase = "call" if test else "collect"
    return Failure(test or file, exception, message, (Frame(file, line),), phase)


def texts(candidates):
    [candidate] = candidates
    return {change.file: change.after for change in candidate.patch.changes}
