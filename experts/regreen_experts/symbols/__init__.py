"""A tree-sitter index of a project's definitions, tests, imports and references.

A `SymbolIndex` views one snapshot of the sources, and parses a file into an `Outline` of `Symbol`s
when it is first asked about. `Links` follows a name to its definition, and `versions` gives what a
change touches. This package names no language: it loads each `Language` from `languages/`.

    index = SymbolIndex(Sources(root))
    symbol = index.outline("shop/cart.py").at(12)  # the innermost one, such as `Cart.total`
    index.references_to(symbol.short_name)
"""

from regreen_experts.symbols.imports import Import
from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import (
    Family,
    Language,
    family_of,
    is_test_code,
    language_of,
    parse,
)
from regreen_experts.symbols.outline import Outline, Reference, Symbol, text_of
from regreen_experts.symbols.tokens import leaves, tokens

__all__ = [
    "Family",
    "Import",
    "Language",
    "Outline",
    "Reference",
    "Symbol",
    "SymbolIndex",
    "family_of",
    "is_test_code",
    "language_of",
    "leaves",
    "parse",
    "text_of",
    "tokens",
]
