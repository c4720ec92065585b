"""A project's code at one moment, for a front door to read."""

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.patch import Patch
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import Outline, Symbol, SymbolIndex, language_of
from regreen_experts.symbols.ids import split_id, test_id, test_symbol
from regreen_experts.symbols.index import lines_of
from regreen_experts.symbols.indexer import command_for
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.resolution import symbol_named_at


class Codebase:
    """Any thread may read it. Lines count from 1, and columns are code points."""

    def __init__(self, index: SymbolIndex) -> None:
        self.index = index
        """For the facade's own use."""
        self.root = index.sources.root
        self.buffers = index.sources.buffers

    def exists(self, file: str) -> bool:
        return self.index.sources.exists(file)

    def text(self, file: str) -> str:
        """Empty for a file that is gone or unreadable."""
        try:
            return self.index.sources.read(file)
        except RegreenError:
            return ""

    def is_saved(self, file: str) -> bool:
        """False for an open document whose text is not that of its file."""
        try:
            return file not in self.buffers or self.text(file) == Sources(self.root).read(file)
        except RegreenError:
            return False

    def lines(self, file: str) -> list[str]:
        return lines_of(file, self.text(file))

    def line(self, file: str, line: int) -> str:
        lines = self.lines(file)
        return lines[line - 1].rstrip("\r\n") if 0 < line <= len(lines) else ""

    def outline(self, file: str) -> Outline:
        return self.index.outline(file)

    def is_source(self, file: str) -> bool:
        return self.index.is_source(file)

    def fits(self, patch: Patch) -> bool:
        """Whether the patch's files still have the text that it was made for."""
        return not patch.outdated_files(self.index.sources)

    def named_at(self, file: str, line: int, column: int) -> Symbol | None:
        """The symbol that is defined, imported or used by the name at this place."""
        return symbol_named_at(self.index, file, line, column)

    def function_at(self, file: str, line: int) -> Symbol | None:
        """The function of the source around a line, in a file that parses."""
        outline = self.outline(file)
        is_usable = not outline.has_errors and self.index.is_source(file, line)
        symbol = outline.at(line) if is_usable else None
        return symbol if symbol and symbol.kind == "function" else None

    def doc_name(self, file: str) -> str:
        """What the language of a source file calls a definition's documentation."""
        return language_for(file).doc_name

    def holds_tests(self, file: str) -> bool:
        return any(symbol.is_test for symbol in self.outline(file).symbols)

    def test_at(self, file: str, line: int) -> Symbol | None:
        """The test, or else the class, module or suite of tests, around a line."""
        symbols = self.outline(file).symbols
        for symbol in reversed(symbols):
            if symbol.line <= line <= symbol.end_line and (
                symbol.is_test
                or any(s.is_test and s.path[: len(symbol.path)] == symbol.path for s in symbols)
            ):
                return symbol
        return None

    def test_ids_at(self, file: str, line: int) -> list[str]:
        return [test_id(symbol)] if (symbol := self.test_at(file, line)) else []

    def test_symbol(self, test: str) -> Symbol | None:
        return test_symbol(self.index, test)

    def indexer_command(self) -> list[str] | None:
        """A process that parses the project into the cache; None if that would save no time."""
        return command_for(self.index)


def language_name(file: str) -> str | None:
    """As a code fence spells it. None if Regreen does not know the file's language."""
    return language.name if (language := language_of(file)) else None


def test_name(test: str) -> str:
    """As the language's own tools would write it."""
    file, names, case = split_id(test)
    joint = language.test_separator if (language := language_of(file)) else "::"
    return joint.join(names) + (f"[{case}]" if case else "") or test
