"""From a save to the mark in quick suites, against pytest-testmon on the same edits."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median, quantiles

import msgspec

from tests.benchmarks.changes.cases import PYTHON
from tests.benchmarks.live import projects
from tests.benchmarks.live.editor import Editor, has_cause, is_at_rest, is_mark
from tests.benchmarks.live.slips import slips
from tests.projects import CACHE, Project

_TESTMON = CACHE / "regreen-dev" / "testmon"
_HANGS = 15


class Timed(msgspec.Struct):
    project: str
    place: str
    testmon: float
    testmon_first: float
    """Until it reports its first failure."""
    mark: float | None
    cause: float | None


class Testmon:
    """In a checkout of its own, so that neither side sees the other's runs."""

    def __init__(self, project, environment, folder):
        self.project = Project(Path(shutil.copytree(project.root, folder)))
        self._environment = environment | {"PYTHONPATH": str(_TESTMON), "PYTHONUNBUFFERED": "1"}
        assert self.run({}, 600)[0] == 0

    def run(self, files, seconds=_HANGS):
        """Its status, and the seconds until it ends and until its first failure."""
        self.project.write({file: text.encode() for file, text in files.items()})
        # Bytecode is matched by size and whole seconds.
        for file in files:
            for stale in (self.project.root / file).parent.glob(f"__pycache__/{Path(file).stem}.*"):
                stale.unlink()
        command = [PYTHON, "-m", "pytest", "--testmon", "--verbose", "--tb=line"]
        began, first = time.perf_counter(), None
        where = {"cwd": self.project.root, "env": self._environment, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, **where) as child:
            (timer := threading.Timer(seconds, child.kill)).start()
            for line in child.stdout:
                if first is None and (b" FAILED" in line or b" ERROR" in line):
                    first = time.perf_counter() - began
        timer.cancel()
        return child.returncode, time.perf_counter() - began, first


def measure(name, options, scratch):
    project, environment = projects.lay_out(name, options.clones, scratch)
    testmon = Testmon(project, environment, scratch / "peer")
    files, count = projects.source_files(project, name), 0
    with Editor(project, environment) as editor:
        editor.save(files[0], project.read(files[0]))
        editor.rest()
        for file, line, text in slips(project, files, options.seed):
            right = project.read(file)
            status, seconds, first = testmon.run({file: text})
            testmon.run({file: right}, 600)
            if status != 1 or first is None:
                continue
            saved = editor.save(file, text)
            times = [editor.first(holds, unless=is_at_rest) for holds in (is_mark, has_cause)]
            yield Timed(name, f"{file}:{line}", seconds, first, *(t and t - saved for t in times))
            editor.save(file, right)
            editor.rest()
            if (count := count + 1) == options.edits:
                break


def row(name, results):
    marks = [own.mark or float("inf") for own in results]
    causes = [own.cause for own in results if own.cause]
    ratios = [mark / own.testmon for mark, own in zip(marks, results, strict=True)]
    cells = (
        *(name, len(results), f"{median(marks):.3f}", f"{median(o.testmon for o in results):.2f}"),
        f"{median(ratios):.3f}",
        f"{quantiles(ratios, n=10, method='inclusive')[-1]:.2f}",
        f"{median(m / own.testmon_first for m, own in zip(marks, results, strict=True)):.3f}",
        f"{median(causes):.2f} ({len(causes)})" if causes else "",
    )
    return f"| {' | '.join(map(str, cells))} |"


def set_up():
    if not _TESTMON.is_dir():
        packages = ("--no-deps", "pytest-testmon==2.1.3", "coverage==7.10.7")
        install = [PYTHON, "-m", "pip", "install", "--quiet", "--target", _TESTMON, *packages]
        subprocess.run(install, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("names", nargs="*", default=projects.UNREAD)
    parser.add_argument("--edits", type=int, default=10, help="for each project")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--results", type=Path, default=Path("build/live-saves.jsonl"))
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    set_up()
    options.results.parent.mkdir(exist_ok=True)
    print(
        "| Project | Edits | Mark | testmon | Ratio | 9th decile | To its first failure | Cause |"
    )
    every = []
    for name in options.names:
        with tempfile.TemporaryDirectory() as scratch, options.results.open("ab", 0) as kept:
            for result in measure(name, options, Path(scratch).resolve()):
                every.append(result)
                kept.write(msgspec.json.encode(result) + b"\n")
        print(row(name, [own for own in every if own.project == name]))
    print(row("All", every))


if __name__ == "__main__":
    main()
