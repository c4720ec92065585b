"""Hands a patch to the verifier as each strategy would, with the project's real runner."""

import textwrap
from contextlib import contextmanager
from unittest.mock import patch as mocked

from msgspec.structs import replace

from regreen.api import Workspace
from regreen_experts.context.context import Context
from regreen_experts.context.limits import Limits
from regreen_experts.context.recollection import Recollection, Replays
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.languages.shared.mutation import LazyMutations, Mutation
from regreen_experts.models import find_model
from regreen_experts.notes.diffs import anchors_of, hunks_of
from regreen_experts.notes.replay import replayed
from regreen_experts.pipelines.tracing import traced, with_suspects
from regreen_experts.strategies.model import ModelStrategy
from regreen_experts.strategies.replay import replay
from regreen_experts.strategies.search import search
from regreen_experts.symbols import language_of, parse, text_of
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.verifier import Verifier
from regreen_memory import Note, body_of
from tests.model_server import ModelServer


def replacing(text, *pairs):
    """`old, new, old, new…`. An empty `old` stands for the top of the file."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def dedented(text):
    return textwrap.dedent(text).lstrip("\n")


class Judge:
    def __init__(self, project, index, session):
        self.project, self.index, self.session = project, index, session
        baseline = session.run(Job())
        self.failures = baseline.failures
        assert self.failures, "The project's tests pass."
        # Flaky tests are another folder's subject, and each repeat costs a run.
        limits = Limits(repeats=1, model_rounds=1)
        context = Context(index, session, self.failures, baseline=baseline, limits=limits)
        self.context = with_suspects(traced(Job(), context))
        self.verifier = Verifier(self.context)

    def patch(self, file, *pairs):
        before = self.index.sources.read(file) if self.index.sources.exists(file) else None
        return Patch((Change(file, before, replacing(before or "", *pairs)),))

    def verify(self, patch):
        return self.verifier.verify(Job(), Candidate(patch, "model", "A change"))

    def is_green(self, patch):
        tests = [failure.test for failure in self.failures]
        return all(map(self.session.run(Job(), tests, patch).proves, tests))

    def by_each_strategy(self, patch):
        """The attempts that each makes of the patch. The search drops what is refused."""
        return {
            "search": self._by_search(patch),
            "model": self._by_model(patch),
            "memory": self._by_note(patch),
        }

    def _attempts(self, strategy, **known):
        log = AttemptLog(Job(), self.verifier)
        with Job().part(120) as job:
            strategy(job, replace(self.context, **known), log)
        return log.attempts

    def _by_search(self, patch):
        """As its only idea, and so likely a one that the search itself has no doubt."""
        idea = LazyMutations(1.0, lambda: [Mutation(patch.edits(), "An edit", 1000.0)])
        with mocked(
            "regreen_experts.strategies.search.strategy.mutations_for", lambda problem: [idea]
        ):
            return self._attempts(search)

    def _by_model(self, patch):
        with ModelServer("".join(map(_reply, patch.changes))) as server:
            flags = {"model": "openai:large", "model_url": server.env["REGREEN_MODEL_URL"]}
            settings = Workspace(self.project.root, flags=flags).settings()
            return self._attempts(ModelStrategy(find_model(settings.models, "repair", print)).run)

    def _by_note(self, patch):
        body = body_of("", {}, hunks=hunks_of(self.index, patch))
        anchors = anchors_of(self.index, patch, applied=True)
        note = Note(kind="case", title="A past fix", body=body, anchors=anchors)
        again = replayed(self.index, note)
        exact = (Candidate(again, "memory", note.title, accepted=True),) if again else ()
        return self._attempts(replay, recalled=Recollection(Replays(exact)))


def _reply(change):
    """The definitions that differ, as a model writes them."""
    language = language_of(change.file)
    old, new = (
        [text_of(node) for node in parse(language, text).root_node.named_children]
        for text in (change.before or "", change.after)
    )
    code = "\n\n".join(own for own in new if own not in old)
    return f"```{language.name}\n{language.comment} {change.file}\n{code}\n```\n"


@contextmanager
def judging(project):
    workspace = Workspace(project.root, flags={"workers": 1})
    index = workspace.snapshot()
    with workspace.testing.runner().open(index) as session:
        yield Judge(project, index, session)
