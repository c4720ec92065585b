"""How each language's names lead to files. It probes a few paths and walks no tree."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from tree_sitter import Node

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.symbols.index import SymbolIndex
from regreen_experts.symbols.languages import family_of, plug_in
from regreen_experts.symbols.outline import Symbol


class NameRules(Struct, frozen=True):
    """What a language's folder has as `NAMES` in its `names`. Without one, a file stands alone."""

    module_files: Callable[[Sources, str, str], Iterable[str]] = lambda sources, file, module: ()
    """The paths at which a module that a file imports may be."""
    neighbours: Callable[[Sources, str, str], Iterable[str]] = lambda sources, file, name: ()
    """The paths that may define a name which a file can use with no import."""
    default_names: Callable[[str], Sequence[str]] = lambda text: ()
    """What a module's default export may be called in its text."""
    separator: str = ""
    """What joins a module and a name in it, where that name may be a module again."""
    has_module_paths: bool = False
    """Whether code can name a module by its path, with no import."""
    has_class_modules: bool = False
    """Whether each module is a class. Its members are then named bare within it, or imported."""
    has_module_statements: bool = False
    """Whether statements outside any definition run when a module is loaded."""
    place_import: Callable[[list[Node], str], tuple[Node, str] | None] = lambda imports, new: None
    """If a new import joins one that is there: the node that it goes below, and its text."""
    resolver: Callable[[SymbolIndex, str, int, int], Symbol | None] | None = None
    """For a language that declares no variables, which `Links` needs: see `symbol_named_at`."""


def name_rules(file: str) -> NameRules:
    family = family_of(file)
    module = plug_in(family, "names") if family else None
    return module.NAMES if module else NameRules()


def files_of(sources: Sources, importer: str, module: str) -> list[str]:
    return own_files(sources, name_rules(importer).module_files(sources, importer, module))


def neighbours(sources: Sources, file: str, name: str) -> list[str]:
    return own_files(sources, name_rules(file).neighbours(sources, file, name))


def own_files(sources: Sources, paths: Iterable[str]) -> list[str]:
    """Those that exist, and don't lead out of the project."""
    files = dict.fromkeys(map(posixpath.normpath, paths))
    return [
        f for f in files if family_of(f) and sources.exists(f) and sources.relative(Path(f)) == f
    ]


def nearest_manifest(sources: Sources, file: str, name: str) -> tuple[str, str]:
    """The folder of the nearest such file, and its text."""
    for folder in PurePosixPath(file).parents:
        path = (folder / name).as_posix()
        if sources.exists(path) and sources.relative(Path(path)):
            try:
                return folder.as_posix(), sources.read(path)
            except RegreenError:
                break
    return ".", ""
