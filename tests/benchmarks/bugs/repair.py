"""Runs `regreen eval trajectory` on the real bugs, and reports by rung. Stopped, it resumes."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from tests.benchmarks.bugs.cases import interpreter, load_cases
from tests.benchmarks.bugs.diffs import compare
from tests.benchmarks.bugs.report import Result, comparison, read_lines, table, unlabelled
from tests.projects import private_environment

_PATIENCE = 3600


def repair(case, options, scratch, regreen):
    environment = private_environment(scratch / "home") | {"REGREEN_PYTHON": str(interpreter())}
    plain = [interpreter(), "-m", "pytest", "-q"]
    _, suite_seconds = _timed(plain, case.copy(scratch / "plain"), environment)
    command = [regreen] if regreen else [sys.executable, "-P", "-m", "regreen"]
    command += ["eval", "trajectory", "cases.yaml", "--json", "--model", options.model]
    command += ["--model-url", options.model_url] if options.model_url else []
    command += ["--budget", str(options.budget)] if options.budget else []
    # A process for each bug, which is told nothing of the fix.
    bug = {"id": case.id, "folder": str(case.copy(scratch / case.package))}
    (scratch / "cases.yaml").write_text(json.dumps({"bugs": [bug]}), "utf-8")
    answer = _answer(_timed(command, scratch, environment)[0])
    diff = answer["diff"]
    normalised, maintainers = compare(case, diff, scratch / "patched") if diff else ("", False)
    suspects = [(each["file"], each["symbol"]) for each in answer.get("suspects", ())]
    places = [(place.file, place.symbol) for place in case.places]
    return Result(
        *(case.id, options.model, options.budget, answer["status"], answer["rung"]),
        *(answer["seconds"], suite_seconds, answer["message"], diff, normalised, maintainers),
        next((rank for rank, own in enumerate(suspects, 1) if own in places), None),
    )


def _side_by_side(case, options):
    with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        result = repair(case, options, ours, options.regreen)
        beside = repair(case, options, theirs, options.beside) if options.beside else None
    return msgspec.structs.replace(result, beside=beside)


def _answer(output):
    """The bug's trajectory with its exact diff, or an error in the same shape."""
    try:
        report = json.loads(output)
    except ValueError:
        report = {"message": "It printed no JSON."}
    if "results" not in report:
        return {"status": "error", "diff": "", "rung": None, "seconds": 0.0} | report
    (result,) = report["results"]
    return result["trajectory"] | {"diff": result["diff"]}


def _timed(command, folder, environment):
    started = time.perf_counter()
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, **quiet
    ) as child:
        try:
            output = child.communicate(timeout=_PATIENCE)[0]
        except subprocess.TimeoutExpired:
            # Unlike a kill, this lets Regreen end its test processes.
            child.terminate()
            output = child.communicate()[0]
    return output, round(time.perf_counter() - started, 2)


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="ids, libraries or `unread` (default: tuning)")
    add("--model", default="none")
    add("--model-url", help="the server that you started for that model")
    add("--budget", type=float, help="seconds for each repair")
    add("--regreen", type=lambda path: Path(path).absolute(), help="another installed `regreen`")
    add("--beside", type=lambda path: Path(path).absolute(), help="a `regreen` to compare with")
    add("--results", type=Path, default=Path("build/repair.jsonl"), help="default: %(default)s")
    add("--stop-after", type=float, default=math.inf, metavar="SECONDS", help="start no later case")
    add("--again", action="store_true", help="also run the cases that have a result")
    add(
        "--unlabelled", action="store_true", help="run nothing; print the diffs that lack a verdict"
    )
    options = parser.parse_args()
    if options.model != "none" and not options.model_url:
        parser.error("--model needs --model-url")
    return options


def main():
    options = _options()
    cases = load_cases(options.names)
    results = {
        result.id: result
        for result in read_lines(options.results, Result)
        if (result.model, result.budget) == (options.model, options.budget)
    }
    options.results.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + options.stop_after
    for case in [] if options.unlabelled else cases:
        if (options.again or case.id not in results) and time.monotonic() < deadline:
            result = results[case.id] = _side_by_side(case, options)
            with options.results.open("ab") as file:
                file.write(msgspec.json.encode(result) + b"\n")
            same = "the maintainers' fix" if result.maintainers else ""
            progress = (
                f"{case.id:12} {result.status:9} {result.rung or '':7} {result.seconds:6.1f} s"
            )
            print(progress, same, file=sys.stderr)
    done = [results[case.id] for case in cases if case.id in results]
    if options.unlabelled:
        print(unlabelled(done), unlabelled([each.beside for each in done if each.beside]), sep="\n")
    else:
        print(f"{len(done)} of {len(cases)} bugs, model {options.model}\n")
        print(table(done) if done else "", comparison(done), sep="\n")


if __name__ == "__main__":
    main()
