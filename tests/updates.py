"""Projects whose files show a change: `«old¦new»` stands for either text."""

import re
import textwrap
from contextlib import contextmanager

from msgspec.structs import replace

from regreen.api import Workspace
from regreen_experts.causes.breaking import recent_change
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.strategies.update_tests.strategy import update_tests

_CHANGE = re.compile(r"(?s)«(.*?)¦(.*?)»")


def _dedented(text):
    return text if "\r" in text else textwrap.dedent(text).lstrip("\n")


def before(text):
    return _CHANGE.sub(r"\1", _dedented(text))


def after(text):
    return _CHANGE.sub(r"\2", _dedented(text))


def with_crlf(text):
    return _dedented(text).replace("\n", "\r\n")


def changed(project, source, tests):
    """Commits the old source with the old tests, and leaves the new source uncommitted."""
    project.write({name: before(text).encode() for name, text in (source | tests).items()}).commit()
    return project.write({name: after(text).encode() for name, text in source.items()})


@contextmanager
def red(project):
    """The context of its failing tests."""
    workspace = Workspace(project.root)
    index = workspace.snapshot()
    with workspace.testing.runner().open(index) as session:
        context = find_failures(Job(), Context(index, session, gate=workspace.secrets.gate), ())
        yield replace(context, change=recent_change(Job(), context))


def update(project, source, tests, model=None, verdict="fixed"):
    """Checks that the update gives the tests their new text, applies it, and returns the offer."""
    with red(changed(project, source, tests)) as context:
        offer = update_tests(Job(), context, model)[-1]
        offer.candidate.patch.write(context.index.sources)
    for name, text in tests.items():
        assert project.read(name) == after(text), offer.reason
    assert offer.verdict == verdict, offer.reason
    return offer
