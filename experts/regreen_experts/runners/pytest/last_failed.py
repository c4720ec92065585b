"""What pytest's cache remembers of the user's own runs in a terminal."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct

from regreen_experts.core.cloned import read_cloned
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import repository_parents
from regreen_experts.runners.configuration import PYTEST_FILES, SHARED_FILES
from regreen_experts.symbols import SymbolIndex
from regreen_memory.notes.note import is_inside

_MOST_BYTES = 20_000_000
_SECTION = re.compile(r"(?ms)^\[(?:tool[.:])?pytest(?:\.ini_options)?\](.*?)(?=^\[|\Z)")
_CACHE_DIR = re.compile(
    r"""(?m)^[ \t]*cache_dir[ \t]*[=:][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|(\S.*?)\s*$)"""
)
_OVERRIDE = re.compile(r"""(?m)^[^#;\n]*(?:-o|--override-ini)[\s=,"']*cache_dir=([^\s"',]+)""")


class TerminalRun(Struct, frozen=True):
    """The cache after the last run. It does not say which tests that run left out."""

    failed: frozenset[str] = frozenset()
    """Each failed when it last ran, which may have been in an earlier run."""
    collected: frozenset[str] = frozenset()
    """By any run."""
    listed_at: float = 0.0
    """When `failed` last changed."""
    ended_at: float = 0.0


def last_failed_path(root: Path) -> Path:
    return _cache_dir(root) / "v" / "cache" / "lastfailed"


def cache_files(root: Path) -> tuple[Path, Path]:
    """pytest writes the first only if it has changed, and the second after every run."""
    return (path := last_failed_path(root)), path.with_name("nodeids")


def last_failed(root: Path) -> list[str]:
    """Empty if there is no such file, or if pytest is writing it just now."""
    return _ids(root, last_failed_path(root)) or []


def terminal_run(root: Path) -> TerminalRun | None:
    """None if the list of failures can't be read, as while pytest is writing it."""
    files = cache_files(root)
    failed, collected = (_ids(root, path) for path in files)
    listed_at, collected_at = map(_written_at, files)
    if failed is None and listed_at:
        return None
    ended_at = max(listed_at, collected_at)
    return TerminalRun(frozenset(failed or ()), frozenset(collected or ()), listed_at, ended_at)


def may_use(index: SymbolIndex, test_file: str, files: Collection[str]) -> bool:
    """False if they are only documents, and modules that nothing on the tests' way names."""
    wanted = {file for file in files if not file.endswith((".md", ".rst"))}
    if not wanted or any(not file.endswith(".py") for file in wanted):
        return bool(wanted)
    by_name = defaultdict(list)
    for path in map(PurePosixPath, index.files):
        by_name[path.parent.name if path.stem == "__init__" else path.stem].append(str(path))
    above = PurePosixPath(test_file).parents
    seen = {test_file, *(str(f / name) for f in above for name in ("conftest.py", "__init__.py"))}
    waiting = list(filter(index.sources.exists, seen))
    while waiting and seen.isdisjoint(wanted):
        with suppress(RegreenError):
            words = set(re.findall(r"\w+", index.sources.read(waiting.pop())))
            named = {file for word in words & by_name.keys() for file in by_name[word]}
            waiting += named - seen
            seen |= named
    return not seen.isdisjoint(wanted)


def _configuration(root: Path) -> tuple[Path, str]:
    """pytest's `rootdir`, from which its cache and its ids start, and its settings there."""
    for folder in (root, *repository_parents(root), root / "tests", root / "test"):
        for name in (*PYTEST_FILES, *SHARED_FILES):
            with suppress(RegreenError):
                text = read_cloned(folder, folder / name, 1_000_000).decode("utf-8-sig", "replace")
                sections = _SECTION.findall("\n".join(text.splitlines()))
                if sections or name in PYTEST_FILES:
                    return folder, "\n".join(sections)
    return root, ""


def _cache_dir(root: Path) -> Path:
    top, section = _configuration(root)
    named = _OVERRIDE.search(os.environ.get("PYTEST_ADDOPTS", ""))
    named = named or _OVERRIDE.search(section) or _CACHE_DIR.search(section)
    folder = next(filter(None, named.groups())) if named else ""
    folder = folder if folder and folder.isprintable() else ".pytest_cache"
    return Path(os.path.normpath(top / os.path.expandvars(os.path.expanduser(folder))))


def _ids(root: Path, path: Path) -> list[str] | None:
    # `cache_dir` may name a folder outside the project. A link in it may not lead there.
    top = root if path.is_relative_to(root) else path.parents[2]
    with suppress(RegreenError, ValueError, RecursionError):
        data = read_cloned(top, path, _MOST_BYTES) if os.path.isfile(path) else b""
        # Unlike msgspec, `json` takes the lone surrogates that an id may hold.
        tests = msgspec.convert(json.loads(data), dict[Any, bool] | list[Any])
        return _from_root(root, [test for test in tests if isinstance(test, str)])
    return None


def _from_root(root: Path, tests: list[str]) -> list[str]:
    """These ids as the probe spells them, without those of other projects."""
    top = _configuration(root)[0]
    if top in root.parents:
        own = f"{root.relative_to(top).as_posix()}/"
        tests = [test.removeprefix(own) for test in tests if test.startswith(own)]
    elif top != root:
        tests = [f"{top.name}/{test}" for test in tests]
    spelled = (test.encode("utf-8", "backslashreplace").decode() for test in tests)
    return [test for test in spelled if is_inside(test.partition("::")[0])]


def _written_at(path: Path) -> float:
    with suppress(OSError, ValueError):
        return os.path.getmtime(path)
    return 0.0
