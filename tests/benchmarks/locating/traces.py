"""Runs and traces a project's tests once, and keeps the result for ranking again and again."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import msgspec

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Coverage, Failure
from regreen_experts.locator.undoing import cures
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.tracing import traced
from regreen_experts.symbols import Symbol, SymbolIndex
from tests.benchmarks.bugs.cases import interpreter
from tests.projects import CACHE, private_environment
from tests.runners import pytest_runner

KEPT = CACHE / "regreen-dev" / "locating"


class Trace(msgspec.Struct, frozen=True):
    failures: tuple[Failure, ...]
    coverage: Coverage
    cures: tuple[tuple[Symbol, tuple[str, ...]], ...] = ()


@contextmanager
def session_in(folder, **settings):
    index = SymbolIndex(Sources(folder))
    runner = pytest_runner(str(interpreter()), **settings)
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, private_environment(Path(home)), clear=True),
        runner.open(index) as session,
    ):
        yield session, index


def trace(folder, tests):
    """What `regreen locate TEST...` gathers."""
    with session_in(folder) as (session, index):
        context = find_failures(Job(), Context(index, session), tests, whole=False)
        context = traced(Job(), context, quick=True)
        cured = cures(Job(), context)
    return Trace(context.failures, context.coverage, tuple(cured.items()))


def kept(name, kind, make):
    """What `make` returned on an earlier run, or now. With no `make`, None if it is missing."""
    path = KEPT / f"{name}.json"
    if not path.exists():
        if make is None:
            return None
        data = msgspec.json.encode(make())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return msgspec.json.decode(path.read_bytes(), type=kind)
