"""The files that a failure may have run, as far as imports tell. No coverage is known yet."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from regreen_experts.evidence.results import Failure, file_of
from regreen_experts.languages.shared.causes.rules import cause_rules
from regreen_experts.symbols import Symbol, SymbolIndex, family_of
from regreen_experts.symbols.ids import test_symbol
from regreen_experts.symbols.languages import language_for
from regreen_experts.symbols.name_rules import name_rules, neighbours

_MOST_FILES, _MOST_SYMBOLS, _STEPS = 40, 150, 5
_SMALL = 30
"""The lines of a class that counts as a whole."""


def files_near(index: SymbolIndex, failures: Sequence[Failure]) -> list[str]:
    """The tests, their tracebacks and fixtures, and what these import, the nearest first."""
    tests = [file for file in dict.fromkeys(file_of(f.test) for f in failures) if family_of(file)]
    traced = (frame.file for failure in failures for frame in failure.frames)
    fixtures = (own for file in tests for own in fixture_files(index, file))
    found = [file for file in dict.fromkeys([*tests, *traced, *fixtures]) if family_of(file)]
    for file in found:
        if len(found) >= _MOST_FILES:
            break
        found += [own for own in dict.fromkeys(_used_by(index, file)) if own not in found]
    return found[:_MOST_FILES]


def symbols_near(index: SymbolIndex, failures: Sequence[Failure]) -> list[Symbol]:
    """The tests and their tracebacks, and what these name in the files near them, step by step."""
    files = files_near(index, failures)
    named: dict[str, list[Symbol]] = {}
    for symbol in (symbol for file in files for symbol in index.outline(file).symbols):
        # A class is used through its constructor, and through the members that are named.
        is_made = symbol.short_name in ("__init__", "__post_init__", "constructor")
        if not symbol.is_test and (
            symbol.kind != "class" or symbol.end_line - symbol.line < _SMALL
        ):
            named.setdefault(symbol.owner if is_made else symbol.short_name, []).append(symbol)
    tests = [test_symbol(index, failure.test) for failure in failures]
    traced = [index.outline(at.file).at(at.line) for each in failures for at in each.frames]
    found = dict.fromkeys(filter(None, [*tests, *traced]))
    newest = list(found)
    for _ in range(_STEPS):
        names = dict.fromkeys(use.name for own in newest for use in index.references_from(own))
        newest = [own for name in names for own in named.pop(name, ()) if own not in found]
        found |= dict.fromkeys(newest)
        if len(found) > _MOST_SYMBOLS:
            break
    return list(found)


def fixture_files(index: SymbolIndex, file: str) -> list[str]:
    name = language_for(file).fixtures_file
    paths = ((folder / name).as_posix() for folder in PurePosixPath(file).parents if name)
    return [path for path in paths if index.sources.exists(path)]


def _used_by(index: SymbolIndex, file: str) -> Iterator[str]:
    sources, files_of, rules = index.sources, cause_rules(file).module_files, name_rules(file)
    for one in index.outline(file).imports:
        yield from files_of(sources, file, one.module)
        if one.name.isidentifier():
            separator = "" if one.module.endswith(".") else rules.separator or "."
            yield from files_of(sources, file, one.module + separator + one.name)
    names = {use.name for use in index.references(file)} if rules.has_class_modules else {""}
    for name in sorted(name for name in names if not name[:1].islower()):
        yield from neighbours(sources, file, name)
