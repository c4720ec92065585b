"""Which test files name the code that an edit changed. They are the likeliest to fail."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice, zip_longest

from regreen_experts.core.sources import split_lines
from regreen_experts.symbols import SymbolIndex

# They keep the guess quicker than a test.
_MOST_EDITED, _MOST_NEIGHBOURS, _MOST_CALLS = 5, 40, 3


def naming_the_change(
    index: SymbolIndex, changed: Mapping[str, str], tests: Collection[str]
) -> set[str]:
    """Those that name a changed function, or else its nearest callers in the same folder."""
    edited = dict(islice(changed.items(), _MOST_EDITED))
    names = {name for file, text in edited.items() for name in _changed_names(index, file, text)}
    for _ in range(_MOST_CALLS + 1):
        if not names or len(tests) < 2:
            break
        used = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, names))})(?![\w$])")
        texts = ((test, index.read(test)) for test in tests)
        if found := {test for test, text in texts if _has(text, names, used)}:
            return found
        near = (file for file in _neighbours(index, edited) if _has(index.read(file), names, used))
        names = {name for file in near for name in _users(index, file, used)} - names
    return set()


def _has(text: str, names: Collection[str], used: re.Pattern[str]) -> bool:
    return any(name in text for name in names) and used.search(text) is not None


def _changed_names(index: SymbolIndex, file: str, before: str) -> list[str]:
    """What the symbol around the first change is called, and those around that."""
    pairs = zip_longest(split_lines(before), split_lines(index.read(file) if before else ""))
    line = next((line for line, (old, new) in enumerate(pairs, 1) if old != new), 0)
    return _names_at(index, file, line) if line else []


def _names_at(index: SymbolIndex, file: str, line: int) -> list[str]:
    symbol = index.outline(file).at(line)
    return symbol.name.split(".") if symbol else []


def _neighbours(index: SymbolIndex, edited: Collection[str]) -> set[str]:
    folders = set(map(posixpath.dirname, edited))
    near = (file for file in index.sources.files if file.rpartition("/")[0] in folders)
    return {*edited, *islice(filter(index.is_source, near), _MOST_NEIGHBOURS)}


def _users(index: SymbolIndex, file: str, used: re.Pattern[str]) -> Iterator[str]:
    for line, text in enumerate(split_lines(index.read(file)), 1):
        if used.search(text):
            yield from _names_at(index, file, line)
