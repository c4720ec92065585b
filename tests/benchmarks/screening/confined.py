"""The rate of screening under confinement, as a share of the rate with it turned off."""

import argparse
import time
from contextlib import ExitStack
from itertools import islice
from statistics import median

from regreen_experts.generator.problem import Problem
from regreen_experts.generator.search.seams import seams
from regreen_experts.generator.search.space import Space
from regreen_experts.job import Job
from regreen_experts.pipelines.survey import gather, survey, suspects_of, values_at
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.locating.traces import session_in

_CANDIDATES, _ROUNDS = 1000, 5


def rates(case, layer):
    """Candidates a second, off and on. The two screen the same edits by turns."""
    job, seconds = Job(), {"off": [], layer: []}
    with ExitStack() as stack:
        sessions = {}
        for name in seconds:
            session, index = stack.enter_context(session_in(case.folder(), confinement=name))
            found = survey(job, session, index, case.failing_tests, whole=False)
            evidence = gather(job, session, index, found, quick=True)
            sessions[name] = session
        suspects = suspects_of(evidence, found.baseline)
        visits = values_at(job, session, evidence, suspects)
        problem = Problem(index, session, found.failures, suspects, evidence.coverage, visits)
        warm = (each.edits for each in Space(seams(problem)).above() if not each.slow)
        trials = list(islice(warm, _CANDIDATES))
        for _ in range(_ROUNDS):
            for name, session in sessions.items():
                started = time.perf_counter()
                list(session.screen(job, trials, case.failing_tests))
                seconds[name].append(time.perf_counter() - started)
    return [len(trials) / median(own) for own in seconds.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help="default: each library's first")
    parser.add_argument("--confinement", default="auto", choices=["auto", "runtime"])
    options = parser.parse_args()
    cases = load_cases(options.names)
    if not options.names:
        cases = list({case.package: case for case in reversed(cases)}.values())
    print("| Bug | Off | Confined | Share |\n" + "| --- " * 4 + "|")
    shares = []
    for case in sorted(cases, key=lambda case: case.id):
        off, confined = rates(case, options.confinement)
        shares.append(confined / off)
        print(f"| {case.id} | {off:.0f} | {confined:.0f} | {shares[-1]:.0%} |", flush=True)
    print(f"\nMedian share: {median(shares):.0%}")


if __name__ == "__main__":
    main()
