"""The failures that pytest remembers from the user's own last run."""

from pathlib import Path

import msgspec

from regreen_experts.core.cloned import read_cloned
from regreen_experts.core.errors import RegreenError
from regreen_memory.notes.note import is_inside


def last_failed_path(root: Path) -> Path:
    return root / ".pytest_cache" / "v" / "cache" / "lastfailed"


def last_failed(root: Path) -> list[str]:
    """Empty if there is no such file, or if pytest is writing it just now."""
    try:
        data = read_cloned(root, last_failed_path(root), 20_000_000)
        tests = msgspec.json.decode(data, type=dict[str, bool])
    except (RegreenError, ValueError, msgspec.DecodeError):
        return []
    return [test for test in tests if is_inside(test.partition("::")[0])]
