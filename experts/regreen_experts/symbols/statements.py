"""A statement outside any function, as a symbol."""

from functools import lru_cache

from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import Language, language_of, parse
from regreen_experts.symbols.outline import Symbol

MODULE = "<module>"


def statement_at(index: SymbolIndex, file: str, line: int) -> Symbol:
    """The constant, or else the plain statement, around a line that is in no function."""
    outline, language = index.outline(file), language_of(file)
    symbol = outline.at(line)
    if symbol is not None and symbol.kind != "class":
        return symbol
    first = last = line
    if language is not None and not outline.has_errors:
        for start, end in _statements(language, index.sources.read(file)):
            if start <= line <= end and not any(start <= s.line <= end for s in outline.symbols):
                first, last = start, end
    return Symbol(file, MODULE, "constant", first, last, first, 0)


@lru_cache(maxsize=16)
def _statements(language: Language, text: str) -> list[tuple[int, int]]:
    nodes = parse(language, text).root_node.named_children
    return [(node.start_point[0] + 1, node.end_point[0] + 1) for node in nodes]
