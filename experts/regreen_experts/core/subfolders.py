"""The folders near a project's top that may be packages, found without a walk of its files."""

import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.sources import is_too_wide

_DEEPEST, _MOST = 5, 2000
_EXAMPLE = re.compile(
    r"(^|/)_*(examples?|samples?|demos?|docs?(_src)?|tutorials?|test[_-]?data|templates?"
    r"|extern(al)?|vendor(ed)?|third[_-]?party|site-packages|[^/]*\{\{[^/]*)_*/",
    re.IGNORECASE,
)
_PASSED_OVER = re.compile(
    r"\..*|node_modules|target|dist|build|tests?|_*(fixtures|pycache|tests)_*"
)
_ENDS = frozenset({".git", "pyvenv.cfg", "conda-meta"})


def is_example(path: str) -> bool:
    """Whether it lies in a folder of examples, or of somebody else's code."""
    return _EXAMPLE.search(path) is not None


def subfolders(top: Path) -> dict[str, frozenset[str]]:
    """The names in each, the shallowest first. The top itself is the empty folder."""
    found: dict[str, frozenset[str]] = {}
    waiting = deque([] if is_too_wide(top) else [""])
    while waiting and len(found) < _MOST:
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(top / folder) as entries:
            listed = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
            if folder and not _ENDS.isdisjoint(listed):
                continue
            found[folder] = frozenset(listed)
            if folder and ("__init__.py" in listed or folder.count("/") + 1 == _DEEPEST):
                continue
            inner = (name for name in sorted(listed) if listed[name])
            names = (n for n in inner if not (_PASSED_OVER.fullmatch(n) or is_example(f"{n}/")))
            waiting += (f"{folder}/{name}".lstrip("/") for name in names)
    return found
