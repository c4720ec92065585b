"""Parses a large project ahead of need. It is a process, as tree-sitter holds Python's lock."""

import os
import sys
from itertools import islice
from pathlib import Path

from regreen_experts.core.sources import Sources
from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import language_of
from regreen_experts.symbols.outlines import Outlines

_FEW = 50
"""So many source files are parsed when they are needed."""
_GLANCE, _MOST = 5_000, 100_000
"""The entries that are looked at to tell, and beyond which a folder is not one project."""


def command_for(index: SymbolIndex) -> list[str] | None:
    """What stores the outlines of this project; None if that would save no time."""
    code = (f for f, ignored in islice(index.sources.walk(), _GLANCE) if not ignored)
    if index.outlines.path and len(list(islice(filter(language_of, code), _FEW))) == _FEW:
        # With -P, nothing is imported from the working folder, which may be the project's.
        paths = str(index.sources.root), str(index.outlines.path)
        return [sys.executable, "-P", "-m", __name__, *paths]
    return None


def fill(root: Path, path: Path) -> int:
    """Bring the stored outlines up to date, and count the symbols."""
    sources = Sources(root)
    sources.entries = dict(islice(sources.walk(), _MOST))
    if len(sources.entries) == _MOST:
        return 0
    return sum(1 for _ in SymbolIndex(sources, Outlines(path)).symbols())


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    fill(Path(sys.argv[1]), Path(sys.argv[2]))
