"""The record that a language fills in for the causes."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, cast

from msgspec import Struct

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame, file_of
from regreen_experts.languages.shared.causes.calls import Argument
from regreen_experts.symbols import SymbolIndex, family_of
from regreen_experts.symbols.languages import plug_in, syntax_files
from regreen_experts.symbols.name_rules import files_of

AbsenceKind = Literal["module", "export", "member", "name", "keyword", "argument", "key", "fixture"]
"""An `export` is missing from a module, a `member` from a type, and a `keyword` or one more
`argument` from a function. Of a `name`, the error does not say where it was looked for."""


class Absence(Struct, frozen=True):
    """Something that the code asked for, and that is not there."""

    kind: AbsenceKind
    name: str
    """Empty for an `argument`."""
    owner: str = ""
    """The module, type or function that lacks it."""


class Removal(Struct, frozen=True):
    """A name that the standard library once had."""

    version: str
    successor: str = ""
    """A dotted path, or a bare name for a method. Empty if no name can simply take its place."""
    advice: str = ""


class Libraries(Struct, frozen=True):
    """How to follow a library that has changed its names."""

    standard: frozenset[str]
    """The top modules of the standard library."""
    renamed: Callable[[SymbolIndex, Sequence[Frame], str, str], list[Edit]]
    """The edits that put a successor in place of a name, at these uses and at all like them."""
    removals: dict[str, Removal] = {}
    """By `module`, `module.name` or `Type.method`."""
    additions: dict[str, str] = {}
    """The version that brought each of these names."""


class CauseRules(Struct, frozen=True, kw_only=True):
    absences: tuple[tuple[AbsenceKind, str], ...] = ()
    """Patterns for `Exception: message`, with the groups `name` and `owner`."""
    module_files: Callable[[Sources, str, str], list[str]] = files_of
    """The files of a module that a file imports, if it is the project's."""
    new_module: Callable[[Sources, str, str], str] = lambda sources, importer, module: ""
    """The file that such a module would be, if it would be the project's."""
    parameter: Callable[[Argument], str] = lambda argument: argument.name
    """How a signature declares the parameter that takes an argument."""
    rest_parameter: str = "(?!)"
    """A pattern for a parameter that must stay the last."""
    receiver_parameter: str = ""
    """The first parameter of a method, if it is written out."""
    import_of: Callable[[SymbolIndex, str, str], list[Edit]] = lambda index, file, name: []
    """The edits by which a file imports a name that it uses, if that can mean only one thing."""
    stub: str = "(?!)"
    """A pattern for the error of a function that has no body yet."""
    misuses: str = "(?!)"
    """A pattern for the errors that only a test's own mistake can raise."""
    acts_at_import: str = "(?!)"
    """A pattern for a statement that changes shared state as a test file is loaded."""
    reads_variable: str = "(?!)"
    """A pattern for code that reads an environment variable, up to the variable's name."""
    reads_clock: str = "(?!)"
    days_back: Callable[[str, int], str] = lambda text, days: text
    """A file's text, changed so that its clock is behind by so many days."""
    libraries: Libraries | None = None


def cause_rules(file: str) -> CauseRules:
    return _rules_of(family_of(file))


def _rules_of(family: str | None) -> CauseRules:
    module = plug_in(family, "causes") if family else None
    return cast(CauseRules, module.CAUSES) if module else CauseRules()


def file_at_fault(failure: Failure) -> str:
    """The innermost of the project's files that it names."""
    return failure.frames[-1].file if failure.frames else file_of(failure.test)


def said_by(failure: Failure) -> str:
    return f"{failure.exception}: {failure.message[:4000]}"


def absences(failure: Failure) -> list[Absence]:
    """In the order of the message. A test in a document may be in any language."""
    family, said = family_of(file_at_fault(failure)), said_by(failure)
    found = [
        (match.start(), Absence(kind, groups.get("name") or "", groups.get("owner") or ""))
        for own in ([family] if family else syntax_files())
        for kind, pattern in _rules_of(own).absences
        for match in re.finditer(pattern, said)
        for groups in [match.groupdict()]
    ]
    return list(dict.fromkeys(absence for _, absence in sorted(found, key=lambda pair: pair[0])))
