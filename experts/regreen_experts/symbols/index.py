"""The project's symbols. A file is parsed when it is first asked about, and again on a change."""

import re
from collections.abc import Iterator
from copy import copy

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import check_heeded
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources, split_lines
from regreen_experts.symbols.languages import (
    Family,
    family_of,
    is_foreign,
    is_test_code,
    language_for,
    language_of,
)
from regreen_experts.symbols.outline import Outline, Reference, Symbol, references_in
from regreen_experts.symbols.outlines import Outlines
from regreen_experts.symbols.text_cache import TextCache

_LARGEST, _WIDEST = 1_000_000, 250
"""The characters in a file, and in its average line, beyond which no person wrote it."""
_GENERATED = re.compile(r"(?m)^\W*(Code generated .*DO NOT EDIT|@generated\b)")


_references_in = TextCache(lambda file, text: references_in(language_for(file), text), 1_000_000)
lines_of = TextCache(lambda file, text: split_lines(text), 4_000_000)


class SymbolIndex:
    """A view of one snapshot of the sources."""

    def __init__(self, sources: Sources, outlines: Outlines | None = None) -> None:
        self.sources = sources
        self.outlines = outlines or Outlines()
        self._outlines: dict[str, Outline] = {}
        self._family: Family | None = None
        self._files: dict[Family | None, list[str]] = {}

    def only(self, family: Family | None) -> "SymbolIndex":
        """A view whose searches pass over the files of other languages."""
        view = copy(self)
        view._family = family
        return view

    def over(self, sources: Sources) -> "SymbolIndex":
        """The index of another snapshot, which parses only the files that differ."""
        return SymbolIndex(sources, self.outlines)

    def patched(self, patch: Patch) -> "SymbolIndex":
        return self.over(patch.laid_over(self.sources))

    @property
    def files(self) -> list[str]:
        """Those in a known language, without what is vendored."""
        if self._family not in self._files:
            self._files[self._family] = [
                file
                for file in self.sources.files
                if (own := family_of(file)) and self._family in (None, own) and not is_foreign(file)
            ]
        return list(self._files[self._family])

    def read(self, file: str) -> str:
        """Empty for a file that is gone or unreadable."""
        check_heeded()
        if file in self.sources.gone and file not in self.sources.buffers:
            return ""
        try:
            return self.sources.read(file)
        except RegreenError:
            return ""

    def is_source(self, file: str, line: int = 0) -> bool:
        """Whether a repair may change a file, or that line of it: no test, and nobody else's."""
        if is_test_code(file) or not self.is_written(file) or self.sources.leads_out(file):
            return False
        launcher = language_for(file).launcher
        if launcher and file.rpartition("/")[2] == launcher[0] and self.sources.exists(file):
            return launcher[1] not in self.sources.read(file)
        return not (line and self.outline(file).is_test_line(line))

    def is_written(self, file: str) -> bool:
        """Whether it is code that the project's people wrote, as far as its name and shape tell."""
        if (language := language_of(file)) is None or not language.foreign:
            return language is not None
        text = self.read(file)
        is_minified = len(text) > min(_LARGEST, 2000 + _WIDEST * text.count("\n"))
        return not (is_foreign(file) or is_minified or _GENERATED.search(text, 0, 1000))

    def outline(self, file: str) -> Outline:
        """Empty for a file that is gone, unreadable, generated or in an unknown language."""
        if file not in self._outlines:
            text = self.read(file) if self.is_written(file) else ""
            found = self.outlines.get(language_for(file), file, text) if text else Outline()
            self._outlines[file] = found
        return self._outlines[file]

    def symbols(self) -> Iterator[Symbol]:
        for file in self.files:
            yield from self.outline(file).symbols
        self.outlines.keep(self.sources.files)

    def text(self, symbol: Symbol) -> str:
        """The whole lines that a symbol stands on."""
        lines = lines_of(symbol.file, self.sources.read(symbol.file))
        return "".join(lines[symbol.line - 1 : symbol.end_line])

    def definitions(self, name: str) -> list[Symbol]:
        """The symbols with this short or qualified name."""
        found = [
            symbol
            for file in self._files_with(name.rpartition(".")[2])
            for symbol in self.outline(file).symbols
            if name in (symbol.name, symbol.short_name)
        ]
        self.outlines.keep(self.sources.files)
        return found

    def references(self, file: str) -> tuple[Reference, ...]:
        return _references_in(file, self.read(file)) if self.is_written(file) else ()

    def references_from(self, symbol: Symbol) -> list[Reference]:
        return [r for r in self.references(symbol.file) if symbol.line <= r.line <= symbol.end_line]

    def references_to(self, name: str) -> list[tuple[str, Reference]]:
        """Each use of a short name, with its file."""
        return [
            (file, reference)
            for file in self._files_with(name)
            for reference in self.references(file)
            if reference.name == name
        ]

    def _files_with(self, word: str) -> Iterator[str]:
        return (file for file in self.files if word in self.read(file))
