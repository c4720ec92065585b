"""What is known of the tests that fail, from one run and one process to the next."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Change, Patch
from regreen_experts.symbols import SymbolIndex, is_test_code, language_of
from regreen_memory import Symptom
from regreen_memory.atomic import write_all
from regreen_memory.masking import Gate

MAX_CHARACTERS = 20_000_000


class Try(Struct, frozen=True):
    """An edit that was tested, and did not do."""

    before: str
    after: str
    """Versions."""
    reason: str


class Red(Struct, frozen=True):
    """A test function that fails."""

    failing: frozenset[str]
    """Its ids, with their parameters."""
    symptom: Symptom
    version: str
    """Of the source when it was first seen to fail."""
    setting: str
    """A digest of what must stay the same for a change in the source to get the credit."""
    since: float
    is_regression: bool
    tries: tuple[Try, ...] = ()
    broke: frozenset[str] = frozenset()
    """The tests that began to fail with an edit that made this one pass."""
    by_regreen: bool = False


class State(Struct):
    reds: dict[str, Red] = {}
    passed: set[str] = set()
    """The test functions that passed when they last ran."""
    listed: set[str] = set()
    """The tests that failed in the last run in a terminal."""
    growing: dict[str, float] = {}
    """The functions that are being written test first, and when that was last seen."""
    versions: dict[str, dict[str, str]] = {}
    """For each, the digest of every source file."""
    texts: dict[str, str] = {}
    """By digest, with their secrets masked."""

    def keep(self, index: SymbolIndex, gate: Gate) -> str:
        """Today's version of the source. Empty if there is too much of it."""
        texts, size = {}, 0
        for file in index.files:
            if not is_test_code(file) and (text := read(index, file)) is not None:
                texts[file], size = text, size + len(text)
                if size > MAX_CHARACTERS:
                    return ""
        digests = {file: digest(text) for file, text in texts.items()}
        new = (file for file in texts if digests[file] not in self.texts)
        self.texts |= {digests[file]: gate.sealed(texts[file]) for file in new}
        self.versions[version := digest(repr(sorted(digests.items())))] = digests
        return version

    def patch(self, before: str, after: str, index: SymbolIndex, gate: Gate) -> Patch:
        old, new = self.versions[before], self.versions[after]

        def text(version: dict[str, str], file: str) -> str | None:
            sealed = self.texts.get(version.get(file, ""))
            return sealed and gate.unsealed(sealed, read(index, file) or "")

        return Patch(
            tuple(
                Change(file, text(old, file), text(new, file) or "")
                for file in sorted(old.keys() | new.keys())
                if old.get(file) != new.get(file)
            )
        )

    def prune(self) -> None:
        used = {red.version for red in self.reds.values()}
        used |= {v for red in self.reds.values() for t in red.tries for v in (t.before, t.after)}
        self.versions = {version: self.versions[version] for version in used}
        digests = {own for files in self.versions.values() for own in files.values()}
        self.texts = {own: self.texts[own] for own in digests}


@contextmanager
def opened(folder: Path) -> Iterator[State]:
    """For one process at a time. It is a cache: if it is lost, so are only the fixes under way."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    path = folder / "failing-1.msgpack"
    with FileLock(folder / "failing.lock", timeout=10):
        state = State()
        with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
            state = msgspec.msgpack.decode(path.read_bytes(), type=State)
        before = dict(state.reds), set(state.passed), set(state.listed), dict(state.growing)
        yield state
        if (state.reds, state.passed, state.listed, state.growing) != before:
            state.prune()
            write_all({path: msgspec.msgpack.encode(state)}, durable=False)


def is_support(file: str) -> bool:
    """Whether a file serves the tests without holding any, as `conftest.py` does."""
    language = language_of(file)
    return language is not None and is_test_code(file) and not re.search(language.test_file, file)


def read(index: SymbolIndex, file: str) -> str | None:
    """None for a link, which may lead out of the project."""
    try:
        return None if (index.sources.root / file).is_symlink() else index.sources.read(file)
    except RegreenError:
        return None


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
