"""A project whose memory has learned some of the real bugs' fixes, and evaluations from it."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import msgspec

from regreen.api import Workspace
from regreen_experts.core.job import Job
from regreen_experts.evaluation.memories import teach
from regreen_experts.evaluation.staging import from_folder
from regreen_experts.evidence.results import Failure
from tests.benchmarks.bugs.cases import interpreter
from tests.benchmarks.learning.renaming import rename
from tests.projects import CACHE, Project, private_environment


@contextmanager
def school(cases):
    """It gives this process a private environment for good."""
    with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
        environment = private_environment(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(environment, REGREEN_PYTHON=str(interpreter()))
        root = Project(Path(scratch, "project")).write({"pytest.ini": ""}).root
        memory = Workspace(root, warn=print).notes.memory
        for case in cases:
            bug = from_folder(case.id, case.folder(), case.folder(fixed=True), ())
            teach(memory, bug, _failures(case))
        yield root


def _failures(case):
    """Found once, and kept in the cache."""
    path = CACHE / "regreen-dev" / "bug-failures" / f"{case.id}.json"
    if not path.exists():
        run = Workspace(case.folder()).repairs.run_tests(Job(), case.failing_tests)
        assert run.failures, f"{case.id} does not fail"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(run.failures))
    return msgspec.json.decode(path.read_bytes(), type=list[Failure])


def entry(root, case, *, renamed):
    """A case of the case file, laid out beside the project."""
    folders = [
        case.copy(root.parent / "bugs" / case.id / name, fixed=name == "fixed")
        for name in ("buggy", "fixed")
    ]
    if renamed:
        rename(case, folders)
    folder, fixed = map(str, folders)
    return {"id": case.id, "folder": folder, "fixed": fixed, "tests": case.failing_tests}


def evaluate(root, name, bugs, output, *options):
    """Run `regreen eval`, which prints its tables, and give the raw results."""
    (root / "cases.yaml").write_text(json.dumps({"bugs": bugs}), "utf-8")
    command = [sys.executable, "-P", "-m", "regreen", "eval", name, "cases.yaml"]
    done = subprocess.run([*command, "--output", output.absolute(), *options], cwd=root)
    if done.returncode > 1:
        sys.exit(done.returncode)
    return json.loads((output / f"{name}.json").read_bytes())
