"""Plays edits to a project's watcher, as the live loop does before its run of all tests."""

import psutil

from regreen.api import Workspace
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Run
from regreen_experts.pipelines.live.edits import Edits
from regreen_experts.runners.copy_pool import Shelf


class Watching:
    def __init__(self, project, **settings):
        self.project, self.shelf, self._edits = project, Shelf(), Edits()
        self.workspace = Workspace(project.root, flags=settings)
        self.runner = self.workspace.testing.runner(shelf=self.shelf)
        self.watcher = self.runner.watcher()
        self._environment = None
        self.take()
        self.watcher.saw(Run({}))
        self.watcher.get_ready(Job(), ())

    def close(self):
        self.watcher.release()
        self.shelf.close()

    def take(self, failing=()):
        self.index = self.workspace.snapshot()
        changed = self._edits.since_last(self.index.sources)
        before, self._environment = self._environment, self.watcher.environment(self.index)
        if before != self._environment:
            self.watcher.release()
        self.watcher.take(self.index, changed, failing)

    def save(self, files, failing=(), job=None):
        """Write these files, or remove those that are None. Gives all that was told."""
        for file in [file for file, text in files.items() if text is None]:
            (self.project.root / file).unlink()
        self.project.write({file: text for file, text in files.items() if text is not None})
        self.take(failing)
        told = []
        while self.watcher.run_due(job or Job(), told.append):
            pass
        return told

    def cold(self):
        with self.runner.open(self.index) as session:
            return session.run(Job())


def outcomes(told):
    return {test: end for tested in told for test, end in tested.run.outcomes.items()}


def files_in(told):
    return [file for tested in told for file in tested.whole]


def kept_processes():
    children = psutil.Process().children()
    return [own for own in children if not any("janitor" in word for word in own.cmdline())]
