"""Candidates screened a second, beside a cold pytest for each and beside mutmut."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.tracing import traced, with_suspects, with_values
from regreen_experts.runners.confinement.permissions import Permissions
from regreen_experts.runners.session import RunnerSettings
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from tests.benchmarks.bugs.cases import HERE, interpreter, load_cases
from tests.benchmarks.locating.traces import session_in
from tests.projects import CACHE, private_environment

_MUTMUT = CACHE / "regreen-dev" / "mutmut-venv"
_KEPT = Path("build/screening.md")
_TARGET = 300
_CANDIDATES, _SECONDS, _COLD = 3000, 4, 3
# mutmut runs a suite twice in one process, which funcy's does not survive.
_WITH_MUTMUT = ("isodate-1", "schedule-1", "tinydb-1")


def screened(case):
    """Candidates a second, without and with the time to make them, and the first few."""
    job = Job()
    with session_in(case.folder()) as (session, index):
        context = find_failures(job, Context(index, session), case.failing_tests, whole=False)
        context = with_values(job, with_suspects(traced(job, context, quick=True)))
        started = time.perf_counter()
        warm = (
            each.edits for each in MutationQueue(mutations_for(context)).above() if not each.slow
        )
        trials = list(islice(warm, _CANDIDATES))
        making, started = (time.perf_counter() - started) / len(trials), time.perf_counter()
        with job.part(_SECONDS) as part:
            count = sum(1 for _ in session.screen(part, trials, case.failing_tests))
        each = (time.perf_counter() - started) / count
        return 1 / each, 1 / (each + making), [Patch.of(index.sources, t) for t in trials[:_COLD]]


def cold(case, patches, scratch):
    """The quickest of a few runs of the failing tests, with the other files' bytecode kept."""
    folder, seconds = case.copy(scratch / "cold"), []
    command = [interpreter(), "-m", "pytest", "-q", "-x", *case.failing_tests]
    environment = private_environment(scratch / "home")
    for patch in [Patch(), *patches]:
        patch.write(Sources(folder))
        started = time.perf_counter()
        # An edit may hang, and only the quickest run counts.
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=10)
        seconds.append(time.perf_counter() - started)
        for change in patch.changes:
            (folder / change.file).write_bytes((case.folder() / change.file).read_bytes())
    return 1 / min(seconds[1:])


def mutmut(case, scratch):
    """Its own figure for the faulty file of the fixed release, which leaves its set-up out."""
    python = _MUTMUT / interpreter().relative_to(interpreter().parents[1])
    if not list(_MUTMUT.glob("**/site-packages/mutmut")):
        subprocess.run([sys.executable, "-m", "venv", _MUTMUT], check=True)
        install = ["install", "--quiet", "-r", HERE / "requirements.txt", "mutmut==3.10.0"]
        subprocess.run([python, "-m", "pip", *install], check=True)
    folder, file = case.copy(scratch / "mutmut", fixed=True), case.places[0].file
    (folder / "setup.cfg").write_text(
        f"[mutmut]\nsource_paths={file}\nalso_copy=\n  pytest.ini\n  {Path(file).parts[0]}\n"
    )
    done = subprocess.run(
        [python.with_name("mutmut"), "run", "--max-children", "1"],
        cwd=folder,
        env=private_environment(scratch / "home"),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    if not (found := re.search(r"([\d.]+) mutations/second", done.stdout)):
        sys.exit(f"mutmut gave no figure for {case.id}:\n{done.stdout[-2000:]}{done.stderr}")
    return float(found[1])


def _table(cases, with_mutmut):
    yield f"Confined by {Permissions(RunnerSettings()).layer}.\n"
    yield "| Bug | Screened | Made and screened | Cold pytest | Ratio | mutmut |"
    yield "| --- " * 6 + "|"
    ratios = []
    for case in cases:
        with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
            rate, whole, patches = screened(case)
            plain = cold(case, patches, Path(scratch))
            has_peer = with_mutmut and case.id in _WITH_MUTMUT
            peer = f"{mutmut(case, Path(scratch)):.0f}" if has_peer else ""
        ratios.append(rate / plain)
        yield f"| {case.id} | {rate:.0f} | {whole:.0f} | {plain:.1f} | {ratios[-1]:.0f} | {peer} |"
    reached = sum(ratio >= _TARGET for ratio in ratios)
    yield f"\nMedian ratio: {median(ratios):.0f}. At least {_TARGET}: {reached} of {len(ratios)}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help="default: each library's first")
    parser.add_argument("--mutmut", action="store_true", help="install it, and measure it too")
    options = parser.parse_args()
    cases = load_cases(options.names)
    if not options.names:
        cases = list({case.package: case for case in reversed(cases)}.values())
    _KEPT.parent.mkdir(exist_ok=True)
    with _KEPT.open("w", encoding="utf-8", buffering=1) as kept:
        for line in _table(sorted(cases, key=lambda case: case.id), options.mutmut):
            print(line, flush=True)
            print(line, file=kept)


if __name__ == "__main__":
    main()
