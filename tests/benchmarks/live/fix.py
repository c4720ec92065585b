"""From Fix to its preview, for a slip that was just saved, against a plain run of the suite."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import msgspec

from tests.benchmarks.changes import changes
from tests.benchmarks.changes.cases import PYTHON, clone_of, load_cases
from tests.benchmarks.live.editor import Editor, is_at_rest, is_mark
from tests.projects import Project, private_environment


class Fixed(msgspec.Struct):
    runs: float
    """The wait, in plain runs of the suite."""
    status: str
    is_right: bool
    """Whether the first side that is offered gives the maintainers' code."""


class Timed(msgspec.Struct):
    id: str
    plain: float
    at_mark: Fixed
    at_rest: Fixed


def plain_seconds(project, environment):
    began = time.perf_counter()
    command = [PYTHON, "-m", "pytest", "-q"]
    subprocess.run(command, cwd=project.root, env=environment, capture_output=True, check=True)
    return time.perf_counter() - began


def fixed(editor, file, right, plain):
    began = time.perf_counter()
    ended, reply = editor.command("fix").result()
    shown = (each for each in editor.heard if each[1] == "regreen/proposal" and each[0] > began)
    ended, _, proposal = next(shown, (ended, "", {"files": []}))
    texts = {own["path"]: changes.meaning(own["after"].encode()) for own in proposal["files"]}
    is_right = texts == {file: changes.meaning(right.encode())}
    return Fixed((ended - began) / plain, (reply or {}).get("status", "error"), is_right)


def measure(case, clones, scratch):
    """The change is uncommitted and green. Then the slip is saved, once for each way of asking."""
    clone, file = clone_of(case, clones), case["file"]
    changes.lay_out(case, clone, scratch / case["package"], state="finished")
    project = Project(scratch / case["package"])
    environment = private_environment(scratch / "home") | {
        "REGREEN_PYTHON": str(PYTHON),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "",
        "REGREEN_EMBEDDER": "none",
    }
    right, slip = project.read(file), changes.contents(case, clone, "red")[file].decode()
    # The first run writes the bytecode.
    plain = min(plain_seconds(project, environment) for _ in range(3))
    results = []
    with Editor(project, environment) as editor:
        for waits in (False, True):
            editor.save(file, right)
            editor.rest()
            editor.save(file, slip)
            assert editor.first(is_mark, unless=is_at_rest), f"{case['id']} got no mark."
            if waits:
                editor.rest()
            results.append(fixed(editor, file, right, plain))
    return Timed(case["id"], plain, *results)


def row(name, results):
    cells = [name, len(results), f"{median(own.plain for own in results):.1f} s"]
    for side in ([own.at_mark for own in results], [own.at_rest for own in results]):
        cells += [f"{median(own.runs for own in side):.2f}", sum(own.is_right for own in side)]
    wrong = (own for each in results for own in (each.at_mark, each.at_rest) if not own.is_right)
    cells.append(sum(own.status == "fixed" for own in wrong))
    return f"| {' | '.join(map(str, cells))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("names", nargs="*", default=["unread"], help="ids, a package or `tuning`")
    parser.add_argument("--each", type=int, default=1, help="cases of each project")
    parser.add_argument("--results", type=Path, default=Path("build/live-fix.jsonl"))
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    options.results.parent.mkdir(exist_ok=True)
    by_project = {}
    for case in load_cases([*options.names, "slip"]):
        by_project.setdefault(case["package"], []).append(case)
    print("| Project | Slips | Plain run | At the mark | Right | At rest | Right | Wrongly fixed |")
    every = []
    for name, cases in by_project.items():
        for case in (chosen := cases[: options.each]):
            with tempfile.TemporaryDirectory() as scratch, options.results.open("ab", 0) as kept:
                every.append(measure(case, options.clones, Path(scratch).resolve()))
                kept.write(msgspec.json.encode(every[-1]) + b"\n")
        print(row(name, every[-len(chosen) :]))
    print(row("All", every))


if __name__ == "__main__":
    main()
