"""Recall among very many notes: the time of one command, and a long-lived process's size.

python -m tests.benchmarks.memory.scale [NOTES]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from regreen.api import Workspace
from tests.benchmarks.memory.large import make_project
from tests.projects import private_environment

QUESTION = "why is the refund counted twice when we retry"


def clocks():
    own = psutil.Process().cpu_times()
    return np.array(
        [time.perf_counter(), time.process_time() + own.children_user + own.children_system]
    )


def timed(label, action, runs=1):
    """The median wall time and CPU time; the second means more on a busy machine."""
    taken = []
    for _ in range(runs):
        started = clocks()
        action()
        taken.append(clocks() - started)
    wall, cpu = median = np.median(taken, axis=0)
    print(f"{label}: {wall:.4f} s, {cpu:.4f} s of CPU", flush=True)
    return median


def command(root, *arguments):
    line = [sys.executable, "-m", "regreen", *arguments, "--json"]
    reply = json.loads(subprocess.run(line, cwd=root, stdout=subprocess.PIPE, check=True).stdout)
    assert reply.get("notes") or reply.get("embedded"), reply
    assert not reply["warnings"], reply


def stay_alive(root, symbol):
    """What the language server does: it asks again and again, and so loads Chroma."""
    workspace = Workspace(root, warn=print)
    notes = workspace.notes
    timed("first recall", lambda: notes.recall(QUESTION, wait=True))
    timed("loading Chroma", lambda: [notes.recall(QUESTION, wait=True) for _ in range(2)])
    assert "chromadb" in sys.modules
    timed("recall", lambda: notes.recall(QUESTION, wait=True), 9)
    timed("refresh with no change", notes.refresh, 9)
    assert notes.at(workspace.snapshot(), symbol)
    timed("notes of a symbol", lambda: notes.at(workspace.snapshot(), symbol), 99)
    print(f"resident: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def main(count=10_000):
    with tempfile.TemporaryDirectory() as scratch:
        environment = private_environment(Path(scratch))
        os.environ.clear()
        os.environ.update(environment)
        root = Path(scratch, "project")
        symbols = make_project(root, int(count))
        rebuild = timed("regreen memory rebuild", lambda: command(root, "memory", "rebuild"))
        recall = timed("regreen recall", lambda: command(root, "recall", QUESTION), 3)
        print("ratio: {:.3f}, {:.3f} of CPU".format(*recall / rebuild))
        stay_alive(root, symbols[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
