"""The rate of screening under confinement, as a share of the rate with it turned off."""

import argparse
import os
import random
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median
from unittest import mock

from regreen.api import Workspace
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.tracing import traced, with_suspects, with_values
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.locating.traces import session_in
from tests.languages.shops import GO, NODE, TOOLS
from tests.languages.sitting import Sitting
from tests.projects import Project, private_environment

_CANDIDATES, _ROUNDS = 1000, 5


def rates(case, layer):
    """Candidates a second, off and on. The two screen the same edits by turns."""
    job = Job()
    with ExitStack() as stack:
        sessions = {}
        for name in ("off", layer):
            session, index = stack.enter_context(session_in(case.folder(), confinement=name))
            context = find_failures(job, Context(index, session), case.failing_tests, whole=False)
            context = traced(job, context, quick=True)
            sessions[name] = session
        context = with_values(job, with_suspects(context))
        warm = (
            each.edits for each in MutationQueue(mutations_for(context)).above() if not each.slow
        )
        trials = list(islice(warm, _CANDIDATES))
        return _by_turns(sessions.values(), lambda: trials, case.failing_tests)


def tool_rates(files, layer):
    """The same for a small project of another language. Each edit is new to its build cache."""
    with ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = private_environment(top / "home") | {"GOPROXY": "off"}
        variables["GOCACHE"] = str(TOOLS / "go-build")
        variables["PATH"] += f"{os.pathsep}{TOOLS / 'go/bin'}"
        stack.enter_context(mock.patch.dict(os.environ, variables, clear=True))
        root, sittings = Project(top / "project").write(files).root, []
        for name in ("off", layer):
            workspace = Workspace(root, flags={"confinement": name})
            index = workspace.snapshot()
            session = stack.enter_context(workspace.testing.runner().open(index))
            sittings.append(Sitting(session, index, []))
            tests = [failure.test for failure in sittings[-1].run().failures]
        file = next(name for name in files if name.startswith("cart."))

        def trials():
            numbers = (random.randrange(60, 10**9) for _ in range(10))
            return [(sittings[0].edit(file, "50", str(number)),) for number in numbers]

        return _by_turns([each.session for each in sittings], trials, tests)


def _by_turns(sessions, trials, tests):
    rates = {session: [] for session in sessions}
    for _ in range(_ROUNDS):
        for session, own in rates.items():
            started = time.perf_counter()
            count = len(list(session.screen(Job(), trials(), tests)))
            own.append(count / (time.perf_counter() - started))
    return list(map(median, rates.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help="default: each library's first")
    parser.add_argument("--confinement", default="auto", choices=["auto", "runtime"])
    options = parser.parse_args()
    cases = load_cases(options.names or ["twelve"])
    if not options.names:
        cases = list({case.package: case for case in reversed(cases)}.values())
    print("| Bug | Off | Confined | Share |\n" + "| --- " * 4 + "|")
    shares = []
    for case in sorted(cases, key=lambda case: case.id):
        off, confined = rates(case, options.confinement)
        shares.append(confined / off)
        print(f"| {case.id} | {off:.0f} | {confined:.0f} | {shares[-1]:.0%} |", flush=True)
    for name, files in {} if options.names else {"node --test": NODE, "go test": GO}.items():
        off, confined = tool_rates(files, options.confinement)
        print(f"| {name} | {off:.1f} | {confined:.1f} | {confined / off:.0%} |", flush=True)
    print(f"\nMedian share in Python: {median(shares):.0%}")


if __name__ == "__main__":
    main()
