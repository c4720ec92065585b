"""The languages that the index knows, and their parsers.

They are plug-ins. Each `languages/<family>/syntax.py` lists its `Language` records as `LANGUAGES`,
and has its tree-sitter queries beside it in `syntax.scm`.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import tree_sitter
from msgspec import Struct

from regreen_experts.core.job import check_heeded
from regreen_experts.symbols.grammars import grammar
from regreen_experts.symbols.imports import Import, named_import

Family = str
"""The name of a folder in `languages/`. Its languages share queries, and can call one another."""

_PLUG_INS = "regreen_experts.languages"
_DATA_GRAMMARS: dict[str, str] = {".sql": "sql", ".xml": "xml"}


class Language(Struct, frozen=True):
    name: str
    """As a code fence spells it."""
    title: str
    family: Family
    grammar: str
    suffixes: tuple[str, ...]
    test_file: str
    """A pattern for the files that hold tests."""
    test_support: str
    """A pattern for the other files that belong to the tests or the build."""
    test_name: str = ""
    """A pattern for the qualified names of tests in a test file."""
    test_mark: str = ""
    """A pattern for what stands before the name of a test in any file."""
    inline_test: str = ""
    """A pattern for the start of a line that shows a test within a source file."""
    test_set_up: str = ""
    """A pattern for the start of a method that runs before each test of its file."""
    test_separator: str = "::"
    """What its own tools write between the names of a suite and a test."""
    has_test_titles: bool = False
    """Whether strings name its tests, as in `test("adds", ...)`."""
    fixtures_file: str = ""
    """The name of a file whose definitions all the tests in and below its folder can use."""
    test_command: str = ""
    """What runs its tests, in a language whose projects need no manifest for that."""
    version_keys: tuple[tuple[str, ...], ...] = ()
    """Each a manifest, and the keys in it that lead to the version that a project asks for."""
    launcher: tuple[str, str] | None = None
    """The name of a script that starts the tests, and a word that it is known by."""
    foreign: str = ""
    """A pattern for vendored and generated files. With none, every file counts as hand-written."""
    wrappers: tuple[str, ...] = ()
    """Node types that wrap a definition and are a part of it."""
    prefixes: tuple[str, ...] = ()
    """Node types that stand before a definition and are a part of it."""
    comment: str = "//"
    docstring: str = ""
    """A pattern for the strings that are documentation."""
    is_indented: bool = False
    """Whether indentation makes its blocks."""
    has_overloads: bool = True
    """Otherwise a definition replaces an earlier one of the same name."""
    read_import: Callable[[Mapping[str, str], int], Iterable[Import]] = named_import
    """From what a query of the `imports` section captured, and its line."""
    code_spans: Callable[[bytes], list[tuple[int, int]]] | None = None
    """Where the code is, in a file that embeds it in markup. No spans mean the whole file."""
    file_grammar: str | None = None
    """For checking the syntax of a whole file, where `grammar` reads more or less than that."""
    types: Literal["optional", "compiled", "none"] = "compiled"
    """Whether its functions may declare types, must do so for its compiler, or can't."""
    has_quick_runs: bool = False
    """Whether a change can be tested with no build and no new start of a test tool."""

    @property
    def doc_name(self) -> str:
        return "docstring" if self.docstring else "doc comment"


@cache
def syntax_files() -> dict[Family, Path]:
    """Each family's `syntax.py`."""
    folders = import_module(_PLUG_INS).__path__
    return {f.parent.name: f for top in folders for f in sorted(Path(top).glob("*/syntax.py"))}


@cache
def plug_in(family: Family, part: str) -> Any:
    """A module of a language's folder, or None if it has no such part."""
    name = f"{_PLUG_INS}.{family}.{part}"
    return import_module(name) if find_spec(name) else None


@cache
def all_languages() -> tuple[Language, ...]:
    """They are loaded at first use, because their modules import this one."""
    return tuple(own for family in syntax_files() for own in plug_in(family, "syntax").LANGUAGES)


@cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: language for language in all_languages() for suffix in language.suffixes}


def file_grammars() -> dict[str, str]:
    """By suffix, the files that a task may write, because their syntax can be checked."""
    code = {suffix: own.file_grammar or own.grammar for suffix, own in _by_suffix().items()}
    return code | _DATA_GRAMMARS


def language_of(file: str) -> Language | None:
    return _by_suffix().get(file[file.rfind(".") :])


def language_for(file: str) -> Language:
    """For a file whose language is known to be one of ours."""
    return _by_suffix()[file[file.rfind(".") :]]


def family_of(file: str) -> Family | None:
    language = language_of(file)
    return language.family if language else None


@lru_cache(maxsize=4096)
def is_test_code(file: str) -> bool:
    """Whether a file's name or folder marks it as a part of the tests."""
    language = language_of(file)
    return language is not None and bool(
        re.search(language.test_file, file) or re.search(language.test_support, file)
    )


def is_foreign(file: str) -> bool:
    """Whether its name or folder marks a file as vendored or generated."""
    language = language_of(file)
    return bool(language and language.foreign and re.search(language.foreign, file))


def parse(language: Language, text: str) -> tree_sitter.Tree:
    """Code that is embedded in markup keeps the places that it has in the whole file."""
    check_heeded()
    data, parser = text.encode(), tree_sitter.Parser(grammar(language.grammar))
    if language.code_spans and (spans := language.code_spans(data)):
        parser.included_ranges = [
            tree_sitter.Range(_point(data, start), _point(data, end), start, end)
            for start, end in spans
        ]
    return parser.parse(data)


def _point(data: bytes, at: int) -> tuple[int, int]:
    return data.count(b"\n", 0, at), at - data.rfind(b"\n", 0, at) - 1


def query(language: Language, *sections: str) -> tree_sitter.QueryCursor:
    """Sections of the query file: `definitions`, `imports`, `references` or `variables`."""
    return tree_sitter.QueryCursor(_query(language.family, language.grammar, sections))


@cache
def _query(family: str, name: str, sections: tuple[str, ...]) -> tree_sitter.Query:
    text = syntax_files()[family].with_suffix(".scm").read_text("utf-8")
    parts = ["definitions", *re.split(r"(?m)^; --- (\w+)\s*$", text)]
    own = (body for name, body in zip(parts[::2], parts[1::2], strict=True) if name in sections)
    return tree_sitter.Query(grammar(name), "\n".join(own))
