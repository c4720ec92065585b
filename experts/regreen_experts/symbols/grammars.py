"""The tree-sitter grammars: from one package of them all, or from a package each."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

import tree_sitter

_PACK = "tree_sitter_language_pack"
"""It has no build for Windows on ARM."""
_PACKAGES = {"tsx": "typescript"}


def has_grammar(name: str) -> bool:
    return any(find_spec(module) for module in (_PACK, _package_of(name)))


@cache
def grammar(name: str) -> tree_sitter.Language:
    if find_spec(_PACK):
        packed: tree_sitter.Language = import_module(_PACK).get_language(name)
        return packed
    module = import_module(_package_of(name))
    # A package of several grammars has a function for each.
    return tree_sitter.Language((getattr(module, f"language_{name}", None) or module.language)())


def _package_of(name: str) -> str:
    return f"tree_sitter_{_PACKAGES.get(name, name)}"
