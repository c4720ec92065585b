"""A user who saves files while the live loop follows, through the facade."""

from contextlib import suppress

import psutil

from regreen.api import (
    Broke,
    Cancelled,
    Job,
    Located,
    Progress,
    Shown,
    Tested,
    Workspace,
    file_of,
    is_within,
)


class User:
    def __init__(self, project, **flags):
        self.project = project
        self.workspace = Workspace(project.root, flags=flags, stays_open=True)
        self.marks, self.ran, self.shown, self.broke, self.causes = {}, [], {}, {}, []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.workspace.live.close()

    def edit(self, file, old, new, **how):
        text = self.project.read(file)
        assert old in text
        return self.save({file: text.replace(old, new, 1).encode()}, **how)

    def save(self, files=(), *, rests=False, job=None):
        """The red tests' short names, when the warm steps have ended or else at rest."""

        def hear(event):
            is_past = isinstance(event, Progress) and "that the edit can reach" not in event.message
            if is_past and not rests:
                own.cancel()

        own = job or Job(hear)
        self.project.write(dict(files))
        self.ran, self.shown, self.broke = [], {}, {}
        with suppress(Cancelled):
            self.workspace.live.follow(own, self.workspace.codebase(), [*self.marks], self._take)
        return sorted(map(short, self.marks))

    def _take(self, news):
        if isinstance(news, Tested):
            outcomes, files = news.run.outcomes, set(map(file_of, news.run.outcomes))
            self.ran += map(short, outcomes)
            self.marks = {
                test: failure
                for test, failure in self.marks.items()
                if test not in outcomes.keys() | files
                and not any(is_within(test, own) for own in news.whole)
            } | {failure.test: failure for failure in news.run.failures}
        elif isinstance(news, Shown):
            self.shown[short(news.test)] = news
        elif isinstance(news, Broke):
            self.broke |= dict.fromkeys(map(short, news.tests), (news.file, news.line))
        elif isinstance(news, Located):
            self.causes = [cause.name for cause in news.location.causes]


def short(test):
    return test.rpartition("::")[2]


def workers():
    children = psutil.Process().children(recursive=True)
    return {own.pid for own in children if own.cmdline()[-1:] == ["regreen_probe"]}
