"""Times `regreen locate` as a whole process against plain pytest, and against FauxPy."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from tests.benchmarks.bugs.cases import HERE, interpreter, load_cases
from tests.benchmarks.locating.accuracy import chances
from tests.projects import CACHE, private_environment

_FAUXPY = CACHE / "regreen-dev" / "fauxpy-venv"
_QUICK = ("funcy-1", "isodate-2", "parse-1", "schedule-1", "semver-1", "tinydb-1")
_PLAIN = "pytest"


def _fauxpy_python():
    python = _FAUXPY / interpreter().relative_to(interpreter().parents[1])
    if not list(_FAUXPY.glob("**/site-packages/fauxpy")):
        subprocess.run([sys.executable, "-m", "venv", _FAUXPY], check=True)
        install = ["install", "--quiet", "-r", HERE / "requirements.txt", "fauxpy==0.7.0"]
        subprocess.run([python, "-m", "pip", *install], check=True)
    return python


def _timed(command, folder, home):
    """Its output, and its seconds on the clock and of CPU, those of its children included."""
    environment = private_environment(home) | {"REGREEN_PYTHON": str(interpreter())}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    started, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
    )
    return done.stdout, (time.perf_counter() - started, sum(os.times()[2:4]) - used)


def _regreen(case, scratch, tests):
    command = [sys.executable, "-P", "-m", "regreen", "locate", "--json", *tests]
    output, seconds = _timed(command, case.copy(scratch / "project"), scratch / "home")
    suspects = json.loads(output)["suspects"]
    return seconds, {(each["file"], each["symbol"]): -at for at, each in enumerate(suspects)}


def _fauxpy(case, scratch):
    """Its spectrum-based family by function, which is its quickest, scored with Ochiai."""
    folder = case.copy(scratch / "project")
    source = Path(case.places[0].file).parts[0]
    command = [_fauxpy_python(), "-m", "pytest", "-p", "fauxpy", "--granularity", "function"]
    command += ["--src", source if (folder / source).is_dir() else "."]
    tests = [path for path in case.test_paths if path != source]
    command += ["--exclude", f"[{','.join(tests)}]"] if tests else []
    _, seconds = _timed(command, folder, scratch / "home")
    scores, index = {}, SymbolIndex(Sources(folder))
    for report in scratch.glob("FauxPyReport*/Scores_Ochiai.csv"):
        for entity, score in filter(None, list(csv.reader(report.read_text().splitlines()))[1:]):
            path, name, line, _ = entity.split("::")
            file = (folder / path).relative_to(folder).as_posix()
            symbol = index.outline(file).at(int(line))
            key = (file, symbol.name if symbol else name)
            scores[key] = max(float(score), scores.get(key, 0))
    return seconds, scores


def measure(case, with_fauxpy):
    """Each tool's seconds and ranking. The plain run comes between the others, against drift."""
    with tempfile.TemporaryDirectory(prefix="regreen-bench-") as name:
        scratch = Path(name).resolve()
        results = {"regreen locate": _regreen(case, scratch / "all", ())}
        plain = (
            [interpreter(), "-m", "pytest", "-q"],
            case.copy(scratch / "plain"),
            scratch / "home",
        )
        results[_PLAIN] = (_timed(*plain)[1], None)
        results["regreen locate TEST"] = _regreen(case, scratch / "named", case.failing_tests)
        results["pytest again, with its bytecode"] = (_timed(*plain)[1], None)
        if with_fauxpy:
            results["FauxPy"] = _fauxpy(case, scratch / "fauxpy")
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="default: the first bug of each library")
    add("--fauxpy", action="store_true", help="run FauxPy too, by default on six quick bugs")
    options = parser.parse_args()
    cases = load_cases(options.names or (_QUICK if options.fauxpy else ()))
    if not options.names:
        cases = list({case.package: case for case in reversed(cases)}.values())
    # Our own bytecode, which an installed wheel has.
    with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
        _regreen(load_cases(["schedule-1"])[0], Path(scratch), ())
    ratios, found = defaultdict(list), defaultdict(list)
    for case in cases:
        results = measure(case, options.fauxpy)
        for tool, (seconds, scores) in results.items():
            ratios[tool].append([a / b for a, b in zip(seconds, results[_PLAIN][0], strict=True)])
            if scores is not None:
                found[tool].append(chances(scores, {(p.file, p.symbol) for p in case.places}))
            rank = "" if scores is None else f"first {found[tool][-1][0]:.2f} of {len(scores)}"
            progress = f"{case.id:12} {tool:32} {seconds[0]:5.1f} s {seconds[1]:5.1f} s CPU"
            print(progress, rank, file=sys.stderr)
    print(f"Medians over {len(cases)} bugs, in plain runs of the suite\n")
    print("| | Clock | CPU | First | Top 3 |\n" + "| --- " * 5 + "|")
    for tool, own in ratios.items():
        times = [f"{median(column):.1f}" for column in zip(*own, strict=True)]
        hits = [f"{fmean(column):.0%}" for column in zip(*found[tool], strict=True)] or ["", ""]
        print(f"| {tool} | {' | '.join(times + hits)} |")


if __name__ == "__main__":
    main()
