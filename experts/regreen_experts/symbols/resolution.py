"""Which definition a name means. Where the code doesn't tell, the answer is None."""

from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.links import Links
from regreen_experts.symbols.name_rules import name_rules
from regreen_experts.symbols.outline import Symbol


def symbol_named_at(index: SymbolIndex, file: str, line: int, column: int) -> Symbol | None:
    """The symbol that is defined, imported or used by the name at this place."""
    if resolver := name_rules(file).resolver:
        return resolver(index, file, line, column)
    uses = (use for use in index.references(file) if use.line == line)
    use = next((use for use in uses if 0 <= column - use.column < len(use.name)), None)
    found = Links(index).sure(file, use) if use else []
    return found[0] if len(found) == 1 else None
