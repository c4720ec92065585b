"""From a save to the mark in SymPy and Django, against a cold run of the failing test's file."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.live.editor import Editor, is_mark
from tests.benchmarks.live.slips import slips
from tests.benchmarks.server import projects

_HANGS = 20
_TYPING_SECONDS, _LONGEST_WAIT = 8, 40
_TRIES = 4


def pairs(name, root):
    """Each module that has a file of tests under its own name."""
    for path in sorted((root / name).rglob("*.py")):
        folders = ("utils_tests", f"{path.parent.name}_tests")
        tests = [
            path.parent / "tests" / f"test_{path.name}",
            root / "tests" / path.stem / "tests.py",
            *(root / "tests" / own / f"test_{path.name}" for own in folders if name == "django"),
        ]
        if test := next(filter(Path.is_file, tests), None):
            yield path.relative_to(root).as_posix(), test.relative_to(root).as_posix()


def cold_run(name, root, file, environment):
    """Its status and its seconds."""
    command = [projects.interpreter(name), *projects.test_command(name, file)]
    where = {"cwd": root, "env": environment | {"PYTHONPATH": str(root)}, "capture_output": True}
    began = time.perf_counter()
    try:
        status = subprocess.run(command, timeout=_HANGS, **where).returncode
    except subprocess.TimeoutExpired:
        status = None
    return status, time.perf_counter() - began


def cases(name, project, environment, seed):
    """Seeded slips that a module's own tests notice, and the time of a cold run that does."""
    modules = list(pairs(name, project.root))
    random.Random(seed).shuffle(modules)
    for file, tests in modules:
        right = project.read(file)
        status, seconds = cold_run(name, project.root, tests, environment)
        if status != 0 or seconds > _HANGS / 2:
            continue
        for _, (_, line, text) in zip(range(_TRIES), slips(project, [file], seed), strict=False):
            # Bytecode is matched by size and whole seconds.
            project.write({file: f"{text}#{line}\n".encode()})
            status, seconds = cold_run(name, project.root, tests, environment)
            project.write({file: right.encode()})
            if status == 1:
                yield file, line, text, seconds
                break


def timed(editor, file, text, right):
    saved = editor.save(file, text)
    marked = editor.first(is_mark, _LONGEST_WAIT)
    time.sleep(1)
    editor.save(file, right)
    assert editor.first(lambda method, own: method == "regreen/status" and not own["failing"])
    return marked - saved if marked else float("inf")


def measure(name, options, folder):
    project = projects.copy(name, folder / name)
    environment = projects.environment(name, folder / "home")
    found = cases(name, project, environment, options.seed)
    chosen = [next(found) for _ in range(options.edits)]
    with Editor(project, environment) as editor:
        editor.indexer().wait()
        for file, line, text, cold in chosen:
            right = project.read(file)
            # The user has come to a new file, and has made a harmless edit there.
            editor.save(file, right := f"{right}# Seen.\n")
            time.sleep(_TYPING_SECONDS)
            first = timed(editor, file, f"{text}# Seen.\n", right)
            time.sleep(_TYPING_SECONDS / 2)
            again = timed(editor, file, f"{text}# Seen.\n", right)
            print(f"{file}:{line}: cold {cold:.2f} s, first {first:.2f} s, again {again:.2f} s")
            yield cold, first, again


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=("sympy", "django"))
    parser.add_argument("--edits", type=int, default=9, help="for each project")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            times = list(measure(name, options, Path(folder).resolve()))
        cold, first, again = map(median, zip(*times, strict=True))
        ratios = [median(own[at] / own[0] for own in times) for at in (1, 2)]
        print(
            f"{name}: cold run {cold:.2f} s; first edit of a function {first:.2f} s, ratio"
            f" {ratios[0]:.2f}; the next {again:.2f} s, ratio {ratios[1]:.2f};"
            f" {sum(own[1] < own[0] for own in times)} of {len(times)} first edits under a cold run"
        )


if __name__ == "__main__":
    main()
