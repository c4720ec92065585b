"""The edits that pass the tests of each tuning bug and of some slips, kept in the cache.

Delete the folder `KEPT` after a change to the edit rules, the locator or the compared calls.
"""

import pickle
import shutil
import tempfile
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.tracing import traced, with_suspects, with_values
from regreen_experts.strategies.search.mutation_queue import MutationQueue
from regreen_experts.strategies.search.mutations import mutations_for
from regreen_experts.strategies.search.screener import Screener
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.attempt_log import AttemptLog
from regreen_experts.verifier.observing import observe
from regreen_experts.verifier.rivals import MOST_WEIGHED
from regreen_experts.verifier.verifier import Verifier
from tests.benchmarks.bugs.cases import load_cases
from tests.benchmarks.locating.slips import make_slips
from tests.benchmarks.locating.traces import session_in
from tests.projects import CACHE

KEPT = CACHE / "regreen-dev" / "survivors"
_EDITS, _BATCH, _SECONDS = 1200, 150, 10
_WITH_SLIPS = ("boltons", "funcy", "humanize", "isodate", "parse", "schedule", "semver", "tinydb")
_SLIPS_A_LIBRARY = 5


class Bug(msgspec.Struct, frozen=True):
    id: str
    package: str
    folder: Path
    slipped: dict[str, str]
    """Texts that stand in place of the folder's own."""
    mended: dict[str, str]
    """The right text of each faulty file."""
    tests: tuple[str, ...]

    @property
    def is_slip(self):
        return bool(self.slipped)

    @property
    def index(self):
        return SymbolIndex(Sources(self.folder, self.slipped))

    @property
    def fix(self):
        read = self.index.sources.read
        return Patch(tuple(Change(file, read(file), text) for file, text in self.mended.items()))


class Found(msgspec.Struct, frozen=True):
    context: Context | None = None
    """With no index and no session."""
    survivors: tuple = ()
    """The edits, summary, likelihood and behaviour of each."""


def all_bugs():
    cases = load_cases()
    for case in cases:
        fixed = Sources(case.folder(fixed=True))
        mended = {place.file: fixed.read(place.file) for place in case.places}
        yield Bug(case.id, case.package, case.folder(), {}, mended, case.failing_tests)
    for case in {c.package: c for c in cases if c.package in _WITH_SLIPS}.values():
        folder = case.folder(fixed=True)
        slips = _kept(f"{case.package}.slips", make_slips, case, _SLIPS_A_LIBRARY)
        for number, fault in enumerate((slip.fault for slip in slips), 1):
            lines = split_lines(right := Sources(folder).read(fault.file))
            lines[fault.line - 1] = fault.text
            texts = {fault.file: "".join(lines)}, {fault.file: right}
            yield Bug(f"{case.package}-slip-{number}", case.package, folder, *texts, ())


def found(bug):
    return _kept(f"{bug.id}.pickle", _search, bug)


def _kept(name, make, *arguments):
    if not (path := KEPT / name).exists():
        data = pickle.dumps(make(*arguments))
        KEPT.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return pickle.loads(path.read_bytes())


def _search(bug):
    job = Job()
    with tempfile.TemporaryDirectory(prefix="regreen-bench-") as scratch:
        folder = Path(shutil.copytree(bug.folder, Path(scratch, "project")))
        for file, text in bug.slipped.items():
            (folder / file).write_bytes(text.encode())
        with session_in(folder, workers=1) as (session, index):
            context = find_failures(job, Context(index, session), bug.tests, whole=False)
            if not context.failures:
                return Found()
            context = with_suspects(traced(job, context))
            suspects = tuple(filter(context.is_in_source, context.suspects))
            context = with_values(job, replace(context, suspects=suspects))
            best = _survivors(job, context)
            patches = [Patch.of(index.sources, each.edits) for each in best]
            seen = observe(job, context, patches) if best else []
    plain = Context(None, None, context.failures, suspects, context.coverage, past_cases=None)
    own = ((m.edits, m.summary, m.likelihood, o) for m, o in zip(best, seen, strict=True))
    return Found(plain, tuple(own))


def _survivors(job, context):
    screener = Screener(context, AttemptLog(job, Verifier(context)))
    screener.widen()
    queue = MutationQueue(mutations_for(context), print)
    with job.part(_SECONDS) as part:
        while part.remaining > 1 and screener.tried < _EDITS:
            if not (batch := list(islice(queue.above(screener.floor), _BATCH))):
                break
            screener.screen(part, batch)
    return sorted(screener.survivors, key=lambda each: -each.likelihood)[:MOST_WEIGHED]
