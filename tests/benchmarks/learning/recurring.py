"""Once a one-line fix is learned, is the bug repaired from memory under other local names?"""

import argparse
from pathlib import Path

from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.learning.school import entry, evaluate, school


def one_liners(names=()):
    return [case for case in load_cases(names or ["twelve"]) if case.changed_lines == 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help="ids or libraries (default: all)")
    parser.add_argument("--budget", default="60", help="seconds for each repair")
    parser.add_argument("--output", type=Path, default=Path("build/recurring"))
    options = parser.parse_args()
    cases = one_liners(options.names)
    # Every bug meets the patterns of all the others too.
    with school(one_liners()) as root:
        bugs = [entry(root, case, renamed=True) for case in cases]
        report = evaluate(root, "trajectory", bugs, options.output, "--budget", options.budget)
    hits = {
        result["bug"]: result["is_known_fix"]
        for result in report["results"]
        if (result["trajectory"]["status"], result["trajectory"]["rung"]) == ("fixed", "memory")
    }
    print(f"Fixed from memory: {len(hits)} of {len(cases)} ({len(hits) / len(cases):.0%}).")
    print("Not with the maintainers' fix:", [bug for bug, is_same in hits.items() if not is_same])
    print("Missed:", [case.id for case in cases if case.id not in hits])


if __name__ == "__main__":
    main()
