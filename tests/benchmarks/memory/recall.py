"""Is a bug recalled from another of its failing tests, and is nothing recalled for a new bug?

python -m tests.benchmarks.memory.recall [--cli]
"""

import argparse
import functools
import os
import tempfile
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from regreen_experts.evaluation.search import Answer, scores_of
from regreen_experts.notes.logs import symptoms_in
from regreen_memory import Folders, Memory, Note, Query, body_of
from regreen_memory.recall.embedders import BUILT_IN, Local
from regreen_memory.recall.terms import terms
from regreen_memory.settings import MemorySettings
from regreen_memory.store.catalog import Catalog
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.memory.logs import logs_of
from tests.projects import Project, private_environment

TUNED_ON = ("boltons", "click", "funcy", "humanize", "isodate", "mistune")
TITLE = "A test failed"
"""The same for every note, so that only the log can tell them apart."""


class Regreen:
    """Answers as `regreen recall --log` does, without a process for each question."""

    def __init__(self, folder, stored, settings):
        self.settings = settings
        folders = Folders(folder, folder / "own", folder / "user", folder / "cache")
        self.memory = Memory(folders, lambda: self.settings, print)
        self.bug_of = {}
        for bug, log in stored.items():
            note = Note(kind="case", title=TITLE, body=body_of(symptoms=self._read(log)))
            self.bug_of.setdefault(self.memory.add(note).id, bug)
        self._catalogs = {}

    def __call__(self, log, without=None):
        if without not in self._catalogs:
            notes = self.memory.catalog.notes.values()
            self._catalogs[without] = Catalog(n for n in notes if self.bug_of[n.id] != without)
        query = Query(symptoms=self._read(log))
        found = self.memory.recaller.recall(self._catalogs[without], query, self.settings, {}, True)
        return (self.bug_of[found[0].note.id], found[0].score) if found else (None, 0)

    def _read(self, log):
        return symptoms_in(log.read_text("utf-8"), self.memory.folders.root)


class CommandLine:
    def __init__(self, folder, stored):
        self.project = Project(folder).write({"pytest.ini": ""})
        self.bug_of, self.file_of = {}, {}
        for bug, log in stored.items():
            added = self.project.json(
                "memory", "add", "--kind=case", "--title", TITLE, "--log", log
            )
            self.bug_of.setdefault(added["id"], bug)
            self.file_of[bug] = Path(added["path"])

    def __call__(self, log, without=None):
        hidden = self.file_of.get(without)
        if hidden:
            hidden.rename(hidden.with_suffix(".hidden"))
        found = self.project.json("recall", "--log", log)["notes"]
        if hidden:
            hidden.with_suffix(".hidden").rename(hidden)
        return (self.bug_of[found[0]["id"]], found[0]["score"]) if found else (None, 0)


class Plain:
    """The nearest whole log. It abstains below `threshold`."""

    def __init__(self, stored, vector_of):
        self.vector_of, self.threshold, self._known = vector_of, 0, {}
        self.stored = stored

    def __call__(self, log, without=None):
        asked = self._vector(log)
        score, bug = max(
            (float(asked @ self._vector(own)), bug)
            for bug, own in self.stored.items()
            if bug != without
        )
        return (bug if score >= self.threshold else None), score

    def _vector(self, log):
        if log not in self._known:
            # From the first failure on: the header is the same in every log of a library.
            self._known[log] = self.vector_of(
                log.read_text("utf-8").partition("FAILURES")[2].lstrip("= \n")
            )
        return self._known[log]


def tf_idf(stored):
    documents = [terms(log.read_text("utf-8")) for log in stored.values()]
    columns = {term: at for at, term in enumerate({t for own in documents for t in own})}
    counts = np.bincount([columns[term] for own in documents for term in own])

    def vector_of(text):
        own, vector = terms(text), np.zeros(len(columns) + 1)
        known = [columns[term] for term in own if term in columns]
        vector[known] = np.log(len(documents) / counts[known])
        vector[-1] = np.log(len(documents)) * (len(own) - len(known)) ** 0.5
        return vector / np.linalg.norm(vector)

    return vector_of


def measure(ask, logs, *, verbose=False):
    """Every bug counts the same, however many of its tests fail."""
    first, new = [], []
    for bug, own in logs.items():
        if own[1:]:
            found = [ask(log) for log in own[1:]]
            first.append(scores_of([_answer(bug, (bug,), each) for each in found], 1).hit_k[1])
            if verbose and first[-1] < 1:
                print("  missed", bug, found)
        new.append(_answer(bug, (), found := ask(own[0], without=bug)))
        if verbose and new[-1].recalled:
            print("  wrongly recalled for", bug, found)
    return np.mean(first), scores_of(new, 1).empty


def _answer(bug, expected, found):
    return Answer(bug, expected, (found[0],) if found[0] else ())


def tuned(plain, logs):
    """Gives a plain search the threshold that serves it best on these logs."""

    def merit(threshold):
        plain.threshold = threshold
        return sum(measure(plain, logs))

    plain.threshold = max(np.arange(0.05, 1, 0.01), key=merit)
    return plain


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", action="store_true", help="go through the commands (slow)")
    parser.add_argument("--verbose", action="store_true", help="list the wrong answers")
    options = parser.parse_args()
    cases = load_cases(["twelve"])
    logs = {case.id: list(logs_of(case).values()) for case in cases}
    stored = {bug: own[0] for bug, own in logs.items()}
    tuning = {case.id: logs[case.id] for case in cases if case.package in TUNED_ON}
    parts = {
        "all": logs,
        "tuned on": tuning,
        "held out": {b: logs[b] for b in logs if b not in tuning},
    }
    with tempfile.TemporaryDirectory() as scratch:
        environment = private_environment(Path(scratch))
        os.environ.clear()
        os.environ.update(environment)
        embedder, settings = Local(BUILT_IN, print), MemorySettings()
        folder = Path(scratch, "project")
        searches = {
            "Regreen": CommandLine(folder, stored)
            if options.cli
            else Regreen(folder, stored, settings),
            "Regreen, no embedder": Regreen(
                Path(scratch, "lexical"), stored, replace(settings, embedder="none")
            ),
            "Plain vector search": tuned(Plain(stored, lambda t: embedder.embed([t])[0]), tuning),
            "Plain lexical search": tuned(Plain(stored, tf_idf(stored)), tuning),
        }
        print("| Search |", " | ".join(f"First, {part} | Empty, {part}" for part in parts), "|")
        for name, ask in searches.items():
            ask = functools.cache(ask)
            rates = [
                measure(ask, own, verbose=options.verbose and own is logs) for own in parts.values()
            ]
            print(f"| {name} |", " | ".join(f"{rate:.0%}" for pair in rates for rate in pair), "|")


if __name__ == "__main__":
    main()
