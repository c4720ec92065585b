"""Runs `regreen fix` on red trees from real commits, with no model. Stopped, it resumes."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from tests.benchmarks.bugs.report import read_lines
from tests.benchmarks.changes import changes
from tests.benchmarks.changes.cases import HERE, PYTHON, clone_of, load_cases
from tests.benchmarks.changes.report import Offer, Result, table, unlabelled
from tests.projects import private_environment

# Only the cause of these is measured, and that comes before the search.
_TEST_FIRST_SECONDS = 2


def measure(case, options, scratch):
    clone, root = clone_of(case, options.clones), scratch / case["package"]
    changes.lay_out(case, clone, root)
    environment = private_environment(scratch / "home") | {"REGREEN_PYTHON": str(PYTHON)}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "", "REGREEN_EMBEDDER": "none"}
    # As on a working day, the tests have run before, so their bytecode is there.
    for _ in range(2):
        began = time.perf_counter()
        plain = [PYTHON, "-m", "pytest", "-q", "--tb=short", "--continue-on-collection-errors"]
        subprocess.run(plain, cwd=root, env=environment, capture_output=True, timeout=300)
        suite_seconds = time.perf_counter() - began
    budget = _TEST_FIRST_SECONDS if case["kind"] == "test_first" else options.budget
    flags = ["--budget", str(budget)] if budget else []
    answer, cause_seconds, seconds = _fix(root, environment, flags)
    update = None
    if case["kind"] == "outdated":
        updated, _, own_seconds = _fix(root, environment, [*flags, "--update-tests"])
        update = _offer(case, options, updated, own_seconds, scratch / "updated")
    return Result(
        *(case["id"], case["kind"], answer.get("cause"), answer.get("explanation", "")),
        *(suite_seconds, cause_seconds),
        _offer(case, options, answer, seconds, scratch / "fixed"),
        update,
    )


def _fix(root, environment, flags):
    """The answer, and the seconds from the command's start until the cause and until its end."""
    command = [sys.executable, "-P", "-m", "regreen", "fix", "--json", *flags]
    began, cause_seconds = time.perf_counter(), None
    with tempfile.TemporaryFile() as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=root, env=environment, **streams) as child:
            for line in child.stderr:
                if cause_seconds is None and line.startswith(b"cause:"):
                    cause_seconds = time.perf_counter() - began
        output.seek(0)
        text = output.read() or b'{"status": "error", "message": "It printed no JSON."}'
    return json.loads(text), cause_seconds, time.perf_counter() - began


def _offer(case, options, answer, seconds, folder):
    """Judged in a fresh tree, by the interpreter that has the tests' dependencies."""
    diff, judged = answer.get("diff") or "", "untouched"
    if diff:
        clone = clone_of(case, options.clones)
        changes.lay_out(case, clone, folder, depth=1)
        apply = ["git", "apply", "--whitespace=nowarn"]
        subprocess.run(apply, input=diff.encode(), cwd=folder, check=True)
        judge = [PYTHON, HERE / "changes.py", "judge", options.cases, case["id"], clone, folder]
        judged = subprocess.run(judge, check=True, capture_output=True, text=True).stdout.strip()
    return Offer(answer["status"], answer["message"], diff, judged, round(seconds, 2))


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clones", type=Path, help="the folder with a clone of each repository, under its name")
    add("names", nargs="*", help="ids, or any of a package, a kind and `tuning` or `unread`")
    add("--cases", type=Path, default=HERE / "cases.jsonl")
    add("--budget", type=float, help="seconds for each repair")
    add("--results", type=Path, default=Path("build/changes.jsonl"), help="default: %(default)s")
    add("--again", action="store_true", help="also run the cases that have a result")
    add("--report", action="store_true", help="run nothing; print the table")
    add("--unlabelled", action="store_true", help="run nothing; print diffs that lack a verdict")
    return parser.parse_args()


def main():
    options = _options()
    cases = load_cases(options.names, options.cases)
    results = {result.id: result for result in read_lines(options.results, Result)}
    options.results.parent.mkdir(parents=True, exist_ok=True)
    for case in [] if options.report or options.unlabelled else cases:
        if options.again or case["id"] not in results:
            with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
                result = results[case["id"]] = measure(case, options, Path(scratch))
            with options.results.open("ab") as file:
                file.write(msgspec.json.encode(result) + b"\n")
            offer = result.update or result.fix
            print(result.id, result.cause, offer.status, offer.judged, file=sys.stderr)
    done = [results[case["id"]] for case in cases if case["id"] in results]
    print(unlabelled(done) if options.unlabelled else table(done))


if __name__ == "__main__":
    main()
