"""What files import, as far as their text tells. A kept runner knows better."""

import re
from collections.abc import Iterable

from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.name_rules import files_of

IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)""")


class Imports:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._direct: dict[str, set[str]] = {}

    def reach(self, files: Iterable[str]) -> set[str]:
        """These files, and all that they import however indirectly."""
        seen = set(files)
        waiting = list(seen)
        while waiting:
            waiting += (new := self._imported(waiting.pop()) - seen)
            seen |= new
        return seen

    def _imported(self, file: str) -> set[str]:
        if file not in self._direct:
            sources, modules = self._index.sources, set(IMPORT.findall(self._index.read(file)))
            self._direct[file] = {own for name in modules for own in files_of(sources, file, name)}
        return self._direct[file]
