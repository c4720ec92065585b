"""Tells which of two close words is the slip, if either is."""

import re
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path

from regreen_experts.core.spelling import is_typo
from regreen_experts.symbols import SymbolIndex, is_test_code

_VARIANTS = (("our", "or"), ("is", "iz"), ("ys", "yz"), ("ll", "l"), ("tre", "ter"), ("ey", "ay"))
"""British and American."""


def is_misspelling(word: str, known: str) -> bool:
    """Stricter than `is_typo`, since `set_x`, `prices` and `to_rgba` are words of their own."""
    is_framed = len(known) > 4 and word[0] == known[0] and not re.search(r"\d", word + known)
    is_longer = word.startswith(known) or known.startswith(word)
    is_near = len(word) != len(known) or sorted(word) == sorted(known)
    return (
        is_framed
        and is_near
        and not is_longer
        and abs(len(word) - len(known)) < 2
        and is_typo(word, known)
    )


def may_be_meant(word: str, known: str) -> bool:
    """Whether someone could want `word` in place of `known`: as a word, a plural or a style."""
    ours, theirs = _parts(word), _parts(known)
    one, other = "".join(ours), "".join(theirs)
    pairs = ((one, other), (other, one))
    return (
        one == other
        or any(a in (f"{b}s", f"{b}d") for a, b in pairs)
        or any(a.replace(old, new) == b for a, b in pairs for old, new in _VARIANTS)
        or all(is_english(part) for part in ours if part not in theirs)
    )


def is_english(word: str) -> bool:
    return all(f" {part} ".encode() in _english() for part in _parts(word))


def source_knows(index: SymbolIndex, word: str) -> bool:
    """Whether any source file has the word."""
    pattern = re.compile(rf"\b{re.escape(word)}\b")
    for file in (file for file in index.files if not is_test_code(file)):
        text = index.read(file)
        lines = (text.count("\n", 0, found.start()) + 1 for found in pattern.finditer(text))
        if any(index.is_source(file, line) for line in lines):
            return True
    return False


def _parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]", name)]


@cache
def _english() -> bytes:
    """A dictionary that needs no download: the prose in the standard library's files."""
    folder = Path(sysconfig.get_path("stdlib"))
    texts = []
    for file in (*folder.glob("*.py"), folder / "pydoc_data" / "topics.py"):
        with suppress(OSError):
            texts.append(file.read_bytes())
    return b" ".join(texts).lower()
