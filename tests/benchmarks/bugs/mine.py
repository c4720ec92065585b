"""Finds new cases in the release pairs of the named libraries, and appends them to a case file.

It runs each library's build backend and tests. Regreen plays no part in the choice.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.bugs import checkout
from tests.benchmarks.bugs.cases import HERE, TUNING, UNREAD, Case, interpreter
from tests.benchmarks.bugs.reverts import MOST_LINES, find_reverts, is_source

_MOST_FAILING = 25
_MOST_OF_A_RELEASE = 5
_TEST_FILE = re.compile(r"(^|/)(test_\w*|\w+_test|tests?)\.py$")
_NO_SUITE = re.compile(r"^(docs?|examples?|bench\w*|scripts|build)/")
# These come from a name or an import that moved, not from a bug that was shipped.
_ARTEFACTS = ("NameError", "ImportError", "ModuleNotFoundError")
_SIGNATURE_MOVED = re.compile(r"unexpected keyword argument|positional argument|to unpack")


class Unfit(Exception):
    """The library's suite is of no use here, and its older ones are unlikely to be."""


class Suite:
    """A release laid out in a scratch folder, with its own tests."""

    def __init__(self, case, old, scratch, box):
        self.case, self._old, self._scratch, self._box = case, old, scratch, box
        self._folder = scratch / "project"
        self._writes = itertools.count(checkout.MTIME + 1)
        checkout.lay_out(case, self._folder, fixed=True)
        shutil.copy(HERE / "outcomes.py", scratch / "mined_outcomes.py")

    def leave_out(self, tests):
        self.case["baseline_failing"] = sorted(tests)
        (self._folder / "pytest.ini").write_text(checkout.pytest_ini(self.case), "utf-8")

    def with_reverts(self, reverts):
        """The files that differ once these bodies are put back."""
        files = {}
        for revert in reverts:
            data = files.get(revert.file) or (self._folder / revert.file).read_bytes()
            files[revert.file] = checkout.revert(data, self._old[revert.file], revert.symbol)
        return files

    def earlier_source(self):
        """The modules that were different in the release before, without its tests."""
        old = {file: data for file, data in self._old.items() if is_source(file)}
        kept = (file for file in old if (self._folder / file).is_file())
        return {file: old[file] for file in kept if (self._folder / file).read_bytes() != old[file]}

    def run(self, files, arguments=(), *, seconds, seed=0):
        """What `outcomes.py` reports with these files replaced; None if it comes to no end."""
        released = {file: (self._folder / file).read_bytes() for file in files}
        for file, data in files.items():
            self._write(file, data)
        report = self._scratch / "outcomes.json"
        report.unlink(missing_ok=True)
        environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self._scratch),
            "PYTHONPATH": str(self._scratch),
            "PYTHONHASHSEED": str(seed),
            "MINED_OUTCOMES": str(report),
            "MINED_CPU_SECONDS": str(int(seconds) + 1),
        }
        command = [*self._box, interpreter(), "-m", "pytest", "-p", "mined_outcomes", "--tb=no"]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        try:
            subprocess.run(
                [*command, "-q", *arguments],
                **{"cwd": self._folder, "env": environment, "timeout": seconds * 6, **quiet},
            )
        except subprocess.TimeoutExpired:
            return None
        finally:
            for file, data in released.items():
                self._write(file, data)
        return json.loads(report.read_bytes()) if report.exists() else None

    def _write(self, file, data):
        (self._folder / file).write_bytes(data)
        # Bytecode is checked by the second, so each version of a file gets a second of its own.
        os.utime(self._folder / file, (moment := next(self._writes), moment))


def _releases(package):
    command = [sys.executable, "-m", "pip", "index", "versions", package]
    listed = subprocess.run(command, capture_output=True, text=True).stdout
    found = re.search(r"Available versions: (.*)", listed)
    return found[1].split(", ") if found else []


def _source(package, version):
    try:
        return checkout.read_archive(checkout.download(package, version, source=True))
    except SystemExit:
        return None


def _test_paths(files):
    paths = set()
    for file in files:
        if _TEST_FILE.search(file) and not _NO_SUITE.match(file):
            folder = re.match(r"(.*?/)??\w*tests?(?=/)", file)
            paths.add(folder[0] if folder else file)
    return sorted(paths)


def _confirm(suite, reverts, seconds):
    """The case's facts, if the same few tests fail in two runs of the whole suite."""
    files = suite.with_reverts(reverts)
    first = suite.run(files, [f"--maxfail={_MOST_FAILING + 1}"], seconds=seconds)
    failures = first["failures"] if first else {}
    if not 0 < len(failures) <= _MOST_FAILING or any("::" not in test for test in failures):
        return None
    if any(
        f["type"] in _ARTEFACTS or _SIGNATURE_MOVED.search(f["text"]) for f in failures.values()
    ):
        return None
    # A test that passed on the whole release before shows a refactoring, and no shipped bug.
    earlier = suite.run(suite.earlier_source(), list(failures), seconds=seconds)
    if earlier and earlier["passed"]:
        return None
    # The second run has the failing tests alone, so it also shows that they need no others.
    second = suite.run(files, list(failures), seconds=seconds, seed=1)
    if second is None or set(second["failures"]) != set(failures):
        return None
    alone = suite.run({}, list(failures), seconds=seconds, seed=2)
    if alone is None or alone["failures"]:
        return None
    failure = next(iter(failures.values()))
    return {
        "places": [{"file": revert.file, "symbol": revert.symbol} for revert in reverts],
        "failing_tests": list(failures),
        "changed_lines": sum(revert.changed_lines for revert in reverts),
        "failure_type": failure["type"],
        "in_traceback": any(
            file.endswith(revert.file) and f"{name}.".startswith(f"{revert.symbol}.")
            for file, name in failure["frames"]
            for revert in reverts
        ),
    }


def _cases_of_pair(suite, reverts, changed_tests, slowest):
    baseline = suite.run({}, ["--continue-on-collection-errors"], seconds=slowest)
    if baseline is None:
        raise Unfit("its suite is too slow")
    if len(baseline["failures"]) > baseline["passed"] / 10 or not baseline["passed"]:
        raise Unfit(f"{len(baseline['failures'])} of its tests fail as it was released")
    suite.leave_out(baseline["failures"])
    seconds = 2 * baseline["seconds"] + 1
    changed_tests = [file for file in changed_tests if file not in baseline["failures"]]
    found = []
    for revert in reverts:
        quick = suite.run(suite.with_reverts([revert]), ["-x", *changed_tests], seconds=seconds)
        if quick and quick["failures"] and (facts := _confirm(suite, [revert], seconds)):
            found.append((revert, facts))
            if len(found) > _MOST_OF_A_RELEASE:
                break
    # Two functions that fail the same test are one bug in two places.
    while found:
        revert, facts = found.pop(0)
        tests = set(facts["failing_tests"])
        others = [pair for pair in found if tests & set(pair[1]["failing_tests"])]
        found = [pair for pair in found if pair not in others]
        if len(others) == 1 and facts["changed_lines"] + others[0][0].changed_lines <= MOST_LINES:
            facts = _confirm(suite, [revert, others[0][0]], seconds) or facts
        yield suite.case | facts


def mine(package, options):
    """Yields a library's cases, from its newest release backwards."""
    versions = _releases(package)[: options.releases]
    sources = ((version, _source(package, version)) for version in versions)
    for (fixed, new), (buggy, old) in itertools.pairwise(sources):
        if new is None or old is None:
            print(f"{package} {fixed if new is None else buggy}: no source", file=sys.stderr)
            continue
        if not (paths := _test_paths(new)):
            print(f"{package} {fixed}: no tests", file=sys.stderr)
            return
        changed = [f for f in new if f.startswith(tuple(paths)) and new[f] != old.get(f)]
        reverts = list(find_reverts(new, old)) if changed else []
        # Of a sweeping release, only changes that share a word with the tests' new lines are run.
        if len(reverts) > options.tries:
            lines = {line for f in changed for line in new[f].splitlines()}
            lines -= {line for f in changed for line in old.get(f, b"").splitlines()}
            words = set(re.findall(r"\w+", b" ".join(lines).decode(errors="replace")))
            reverts.sort(key=lambda r: not words.intersection(r.symbol.split(".")))
        print(f"{package} {fixed}: {len(reverts)} to try", file=sys.stderr)
        if not reverts:
            continue
        case = {"package": package, "fixed_version": fixed, "buggy_version": buggy}
        case |= {"test_paths": paths, "pytest_args": [], "baseline_failing": []}
        case["pythonpath"] = "src" if reverts[0].file.startswith("src/") else "."
        if any(Path(file).name in ("tests.py", "test.py") for file in new):
            case["pytest_args"] = ["-o", "python_files=test*.py *_test.py"]
        only_code = all(file.endswith(".py") for file in changed)
        tests = [file for file in changed if only_code and _TEST_FILE.search(file)]
        with tempfile.TemporaryDirectory(prefix="regreen-mine-") as scratch:
            suite = Suite(case, old, Path(scratch), shlex.split(options.box))
            try:
                yield from _cases_of_pair(suite, reverts[: options.tries], tests, options.slowest)
            except Unfit as why:
                print(f"{package} {fixed}: {why}", file=sys.stderr)
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("packages", nargs="+", metavar="LIBRARY")
    add("--unread", action="store_true", help=f"append to {UNREAD.name}, not {TUNING.name}")
    add("--each", type=int, default=8, help="cases from a library at most")
    add("--releases", type=int, default=8, help="how many of the newest releases to read")
    add("--tries", type=int, default=14, help="functions of a release to put back at most")
    add("--slowest", type=float, default=4, help="CPU seconds that a suite may take")
    add("--box", default="", metavar="COMMAND", help="runs the tests, such as 'unshare -rn'")
    options = parser.parse_args()
    file = UNREAD if options.unread else TUNING
    for package in options.packages:
        lines = [line for f in (TUNING, UNREAD) for line in f.read_bytes().splitlines()]
        if any(json.loads(line)["package"] == package for line in lines):
            print(f"{package} has its cases already", file=sys.stderr)
            continue
        started, seen = time.monotonic(), set()
        for case in mine(package, options):
            places = {(place["file"], place["symbol"]) for place in case["places"]}
            if places & seen:
                continue
            seen |= places
            case["id"] = f"{package}-{(count := _count(file, package) + 1)}"
            with file.open("a", encoding="utf-8") as out:
                out.write(json.dumps({key: case[key] for key in Case.__struct_fields__}) + "\n")
            if count == options.each:
                break
        seconds = time.monotonic() - started
        print(f"{package}: {_count(file, package)} cases in {seconds:.0f} s", flush=True)


def _count(file, package):
    return sum(json.loads(line)["package"] == package for line in file.read_bytes().splitlines())


if __name__ == "__main__":
    main()
