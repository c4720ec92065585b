"""A runner's arguments in a script: which to leave out, and which choose files or names.

A word that may be either a path or the value of an unknown option stays where it is. At worst more
tests then run than were asked for.
"""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from regreen_experts.runners.javascript.shell import Word

Part = Literal["kept", "path", "name"]

# Regreen has its own say in these: watching, reports, coverage, snapshots, and running only some.
_LEFT_OUT = re.compile(
    r"(?i)--(no-)?(watch.*|(experimental-test-)?coverage.*|collect-?coverage.*|test-coverage.*"
    r"|(test-)?reporter.*|output-?file.*|junit-path|json|ui|run|test|update.*|dots|ci|all|open"
    r"|test-update-snapshots|pass-?with-?no-?tests|allow-?only|forbid-only|force-?exit|inspect.*"
    r"|only-?(changed|failures)|last-?commit|changed.*|test-only|(test-)?shard|test-rerun-failures"
    r"|bail|fail-fast|(find-?)?related(-?tests)?|cache-?directory|run-?tests-?by-?path|clean)"
)
_WITH_VALUE = re.compile(
    r"(?i)--(config(-file)?|root(-?dir)?|dir|project|mode|env(ironment)?|pool|exclude|workspace"
    r"|import|require|(experimental-)?loader|conditions|env-file.*|m(ax|in)-?workers|retr(y|ies)"
    r"|(test-)?reporter.*|output-?file.*|junit-path|(test-)?shard|changed-?since|(test-?)?timeout"
    r"|test-(concurrency|rerun-failures|isolation|skip-pattern|coverage-\w+|global-setup)"
    r"|tsconfig|preload|experimental-(config-file|specifier-resolution)|watch-extensions"
    r"|test-?environment|(test-?name-?pattern|f?grep|filter)|(coverage|cache)-?dir(ectory)?|file"
    r"|coverage-?(provider|threshold)|collect-?coverage-?from|extension|ignore|slow|spec|jobs|seed"
    r"|coverage\.(?!enabled|all$|clean|skip|allow|report-?on|thresholds\.(100|per|auto)).*"
    r"|import-map|location|disable-warning|coverage-reporter|watch-(files|ignore|path)|rerun-each)"
)
_WITH_MANY = re.compile(
    r"(?i)--(reporters|coverage-?reporters|(select-?|ignore-?)?projects|roots|setup-?files.*"
    r"|test-?(match|regex|path.*)|module.*(s|patterns)|find-?related-?tests|.*-?ignore-?patterns"
    r"|snapshot-?serializers)"
)
_SWITCH = re.compile(
    r"(?i)--(no-.*|run-?in-?band|verbose|silent|colors?|globals|dom|typecheck.*|exit|recursive"
    r"|detect-?open-?handles|log-?heap-?usage|check-leaks|experimental-.*|parallel|isolate|sort)"
)
_OPTIONAL_VALUE = {"--bail": r"\d+", "--changed": r"[^-].*", "--fail-fast": r"\d+"}
_PATHS = re.compile(r"(?i)--(test-?path-?patterns?|spec)")
_NAMES = re.compile(r"(?i)--(test-?name-?pattern|filter)")


class Dialect(Struct, frozen=True):
    """How one runner spells its arguments."""

    short: dict[str, str] = {}
    """The long name of each short option."""
    verbs: tuple[str, ...] = ()
    """What may stand first, as `run` does."""
    is_greedy: bool = False
    """Whether some options take all the words that follow."""
    has_bare_values: bool = True
    """Whether an option that is not known here may have its value in the next word."""
    own_meaning: tuple[str, ...] = ()
    """Options with a value that are kept, whatever they mean to another runner."""


class Argument(Struct, frozen=True):
    word: Word
    part: Part
    path: str = ""


def arguments_of(words: Iterable[Word], dialect: Dialect) -> list[Argument]:
    rest, found = list(words), list[Argument]()
    verb = ""
    while rest:
        word = rest.pop(0)
        if not (text := word.value()).startswith("-"):
            if text in dialect.verbs and not (verb or any(own.path for own in found)):
                verb = text
            elif verb != "related":
                found.append(Argument(word, "path", text))
            continue
        name, has_value, attached = text.partition("=")
        name = dialect.short.get(name, name)
        count = _count_of_values(name, bool(has_value), [own.value() for own in rest], dialect)
        values, rest = rest[:count], rest[count:]
        if name == "--" or (_LEFT_OUT.fullmatch(name) and name not in dialect.own_meaning):
            continue
        if _PATHS.fullmatch(name):
            found.append(Argument(word, "path", attached))
            found += (Argument(own, "path", own.value()) for own in values)
        else:
            is_name = _NAMES.fullmatch(name) and name not in dialect.own_meaning
            found += (Argument(own, "name" if is_name else "kept") for own in (word, *values))
    return found


def _count_of_values(name: str, has_value: bool, rest: list[str], dialect: Dialect) -> int:
    bare = next((at for at, word in enumerate(rest) if word.startswith("-")), len(rest))
    if dialect.is_greedy and _WITH_MANY.fullmatch(name):
        return bare
    if has_value or not bare or name == "--":
        return 0
    if _WITH_VALUE.fullmatch(name) or name in dialect.own_meaning:
        return 1
    if re.fullmatch(_OPTIONAL_VALUE.get(name, "true|false"), rest[0]):
        return 1
    if _LEFT_OUT.fullmatch(name) or _SWITCH.fullmatch(name) or rest[0] in dialect.verbs:
        return 0
    return int(dialect.has_bare_values or rest[0].isdigit())
