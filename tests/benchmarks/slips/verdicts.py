"""Puts bugs into a real JavaScript library, and counts what the search makes of them.

    python -m tests.benchmarks.slips.verdicts PROJECT [SEED [EACH]]

The library's own tests judge each edit. They run in one warm Node process, so that this takes
minutes, while a simulated clock charges each run as a build. There is no coverage and no git.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch as patched

from regreen_experts.context.context import Context
from regreen_experts.core.errors import Cancelled
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Behaviour, Failure, Run, Screened, file_of
from regreen_experts.locator.reached import with_reach
from regreen_experts.pipelines.tracing import with_suspects
from regreen_experts.runners.session import Capabilities
from regreen_experts.runners.stacks import StackParser
from regreen_experts.strategies.search import search
from regreen_experts.symbols import SymbolIndex, language_of, tokens
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.verifier import Verifier
from tests.benchmarks.slips.slips import OMISSIONS, PATTERNS, slips

BUDGET, BUILD_SECONDS = 60, 0.7
COLUMNS = ("fixed, same", "fixed, other", "doubtful, same", "doubtful, other", "unfixed")


class Node:
    """A session whose every run moves the clock on."""

    def __init__(self, index):
        self.index, self.clock, self.process = index, 0.0, None
        self.files = [file for file in index.files if file.endswith(".test.js")]
        self.stacks = StackParser(index, index.sources.root)

    def run(self, job, tests=(), patch=None, bail=False):
        self.clock += BUILD_SECONDS
        texts = dict(self.index.sources.buffers)
        texts |= {change.file: change.after for change in (patch or Patch()).changes}
        files = list(dict.fromkeys(map(file_of, tests))) or self.files
        results = self._ask({"files": files, "tests": list(tests), "texts": texts, "bail": bail})
        failures = tuple(
            Failure(test, *error[:2], self.stacks.frames(error[2]))
            for test, *error in results
            if error
        )
        return Run({test: "failed" if error else "passed" for test, *error in results}, failures)

    def _ask(self, request):
        self.process = self.process or subprocess.Popen(
            ["node", "--max-old-space-size=500", Path(__file__).with_name("worker.cjs")],
            cwd=self.index.sources.root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        )
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        self.process = self.process if answer else None
        return json.loads(answer or "[]")

    def screen(self, job, trials, tests, **_):
        for trial in trials:
            if not job.remaining:
                return
            run = self.run(job, tests, Patch.of(self.index.sources, trial), bail=True)
            failed = [f.test for f in run.failures] or [t for t in tests if not run.proves(t)]
            yield trial, Screened(tuple(run.passed), "".join(failed[:1]))

    def capabilities(self, place="."):
        return Capabilities()

    def compare(self, *_):
        return Behaviour()


def repair(node, baseline):
    """The suspects, and the attempt that would be offered."""
    index, failures = node.index, baseline.failures
    context = Context(index, node, failures, baseline=baseline)
    context = with_suspects(with_reach(context, baseline.passed))
    clock = patched.object(time, "monotonic", lambda: node.clock)
    with clock, Job().part(BUDGET) as job, suppress(Cancelled):
        log = AttemptLog(job, Verifier(context))
        search(job, context, log)
    offered = [attempt for attempt in log.attempts if attempt.verdict in ("fixed", "doubtful")]
    best = min(offered, key=lambda attempt: attempt.verdict != "fixed", default=None)
    return context.suspects, best


def outcome(index, file, attempt):
    if attempt is None:
        return "unfixed"
    change, language = attempt.candidate.patch.changes[0], language_of(file)
    is_same = tokens(language, change.after) == tokens(language, index.sources.read(file))
    return f"{attempt.verdict}, {'same' if is_same else 'other'}"


def changed(patch):
    return [" ".join(row.split()) for row in patch.diff().splitlines()[2:] if row[0] in "+-"]


def main(project, seed="1", each="8"):
    # In a checkout each bug would be an uncommitted change, which gives it away.
    with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
        copy = Path(scratch, "project").resolve()
        shutil.copytree(project, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        measure(SymbolIndex(Sources(copy)), random.Random(seed), int(each))


def measure(index, chooser, each):
    node, counts, located = Node(index), defaultdict(Counter), Counter()
    tests = node.run(Job()).passed
    for kind, places in slips(index, chooser, PATTERNS | OMISSIONS).items():
        for symbol, text in chooser.sample(places, len(places)):
            if counts[kind].total() == each:
                break
            node.index = index.over(index.sources.with_buffers({symbol.file: text}))
            baseline = node.run(Job(), tests)
            if not baseline.failures or any(failure.hung for failure in baseline.failures):
                continue
            suspects, attempt = repair(node, baseline)
            names = [(suspect.symbol.file, suspect.symbol.name) for suspect in suspects]
            located.update(n for n in (1, 3) if (symbol.file, symbol.name) in names[:n])
            counts[kind][own := outcome(index, symbol.file, attempt)] += 1
            if own.endswith("other"):
                bug = Patch((Change(symbol.file, index.sources.read(symbol.file), text),))
                print(own, changed(bug), changed(attempt.candidate.patch), file=sys.stderr)
    counts["all"] = sum(counts.values(), Counter())
    print(f"| | {' | '.join(COLUMNS)} |\n" + "| --- " * 6 + "|")
    for kind, own in counts.items():
        print(f"| {kind} | {' | '.join(str(own[column]) for column in COLUMNS)} |")
    print(f"The first suspect was right {located[1]} times, and one of three {located[3]} times.")


if __name__ == "__main__":
    main(*sys.argv[1:])
