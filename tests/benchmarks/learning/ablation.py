"""Memory on and off, for bugs that are new to it and for bugs that come back under other names."""

import argparse
from pathlib import Path

from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.learning.recurring import one_liners
from tests.benchmarks.learning.school import entry, evaluate, school

QUICK = ("funcy", "isodate", "parse", "schedule", "tinydb")
"""Libraries whose suites are short."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("bugs", choices=("new", "recurring"))
    add("libraries", nargs="*", default=QUICK, help="the first bug of each is taken")
    add("--runs", default="2")
    add("--budget", default="40", help="seconds for each repair")
    add("--output", type=Path, default=Path("build/ablation"))
    options = parser.parse_args()
    is_new = options.bugs == "new"
    pool = (load_cases if is_new else one_liners)(options.libraries)
    sample = list({case.package: case for case in reversed(pool)}.values())[::-1]
    with school(
        [case for case in load_cases(["twelve"]) if not (is_new and case in sample)]
    ) as root:
        bugs = [entry(root, case, renamed=not is_new) for case in sample]
        flags = ("--runs", options.runs, "--budget", options.budget)
        evaluate(root, "ablation", bugs, options.output / options.bugs, *flags)


if __name__ == "__main__":
    main()
