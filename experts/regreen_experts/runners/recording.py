"""Collects what a recording run has left in its copy."""

from contextlib import suppress
from pathlib import Path

import msgspec

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.comparison import Comparison, Recording
from regreen_experts.evidence.results import Run
from regreen_experts.runners.copies import Copy
from regreen_experts.runners.session import Recorded
from regreen_experts.vcs.difference import belongs_to_tests

VARIABLE = "REGREEN_COMPARISONS"
"""Names the file to which tests add a line of JSON for each comparison."""
_LARGEST = 32 << 20


def comparisons_file(copy: Copy) -> Path:
    return copy.temporary / "regreen-comparisons.jsonl"


def recording_in(copy: Copy, patch: Patch, run: Run, what: Recorded) -> Recording:
    if what == "snapshots":
        return Recording(run, snapshots=_rewritten(copy, patch.laid_over(copy.sources)))
    return Recording(run, _comparisons(copy))


def recorded_lines(copy: Copy) -> list[bytes]:
    return (_content(comparisons_file(copy)) or b"").splitlines()


def _comparisons(copy: Copy) -> tuple[Comparison, ...]:
    found = []
    for line in recorded_lines(copy):
        with suppress(msgspec.DecodeError):
            found.append(msgspec.json.decode(line, type=Comparison))
    return tuple(found)


def _rewritten(copy: Copy, sources: Sources) -> Patch:
    """How the tests' files in the copy differ from `sources`, which it was laid out from."""
    changes = []
    for file in filter(belongs_to_tests, sources.files):
        with suppress(RegreenError):
            data = _content(copy.root / file)
            if data is not None and data != sources.data(file):
                changes.append(Change(file, sources.read(file), sources.decode(file, data)))
    return Patch(tuple(changes))


def _content(path: Path) -> bytes | None:
    """Changed code has had the copy, so a path may lead anywhere by now."""
    with suppress(OSError):
        if path.resolve() == path and path.is_file() and path.stat().st_size <= _LARGEST:
            return path.read_bytes()
    return None
