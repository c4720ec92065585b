"""Which runner a `package.json` uses, and with what options."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources

_PROGRAM = re.compile(r"(?:.*/)?(vitest|jest|node|tsx)(?:\.[cm]?js)?")
_VARIABLE = re.compile(r"([A-Za-z_]\w*)=(.*)")
_OTHER_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?(?: -\S+)* ([\w:.-]+)")
_WITH_VALUE = re.compile(
    r"-[crptw]|--(config|root|rootDir|dir|project|selectProjects|mode|env|environment|pool|exclude"
    r"|import|require|(experimental-)?loader|conditions|env-file|maxWorkers|reporters?|outputFile"
    r"|test(-reporter.*|-concurrency|-timeout|-name-pattern|Timeout|Environment|Regex|Match"
    r"|Path\w+|NamePattern)|coverage(Directory|Reporters)|tsconfig)"
)
# Regreen has its own say in these.
_LEFT_OUT = re.compile(
    r"(-u|--(watch.*|(experimental-test-)?coverage.*|collectCoverage.*|test-coverage.*|reporters?"
    r"|test-reporter.*|outputFile.*|json|ui|run|test|update.*|test-update-snapshots"
    r"|passWithNoTests|allowOnly|ci|forceExit))(=.*)?"
)
# The ways in which a runner is told to run only some of the tests.
_SWITCH = re.compile(
    r"-[of]|--(only-?(changed|failures)|last-?commit|changed-?files-?with-?ancestor|test-only)(=.*)?",
    re.IGNORECASE,
)
_WITH_CHOICE = re.compile(r"--(changed(-?since)?|(test-)?shard|test-rerun-failures)(=.*)?", re.I)
_WITH_COUNT = re.compile(r"(-b|--bail)(=.*)?")
_WITH_FILES = re.compile(r"related|--find-?related-?tests", re.IGNORECASE)


class Script(Struct, frozen=True):
    """The command that runs a package's tests."""

    runner: str
    """`vitest`, `jest` or `node`."""
    variables: dict[str, str] = {}
    node_options: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    is_declared: bool = True
    """False if the runner is only among the dependencies."""


class _Manifest(Struct, rename="camel"):
    scripts: dict[str, object] | None = None
    dependencies: dict[str, object] | None = None
    dev_dependencies: dict[str, object] | None = None
    jest: object = None


def script_of(sources: Sources, folder: str, runner: str = "") -> Script | None:
    """With `runner`, only a script that uses it."""
    file = posixpath.join(folder, "package.json")
    try:
        manifest = msgspec.json.decode(sources.read(file), type=_Manifest)
    except msgspec.DecodeError as error:
        raise RegreenError(f"Can't read {file}: {error}.") from error
    scripts = {name: text for name, text in (manifest.scripts or {}).items() if type(text) is str}
    called = _OTHER_SCRIPT.findall(scripts.get("test", ""))
    others = sorted((name for name in scripts if "test" in name), key=lambda n: "unit" not in n)
    found = [own for name in ("test", *called, *others) for own in _scripts(scripts.get(name, ""))]
    needs = {*(manifest.dependencies or ()), *(manifest.dev_dependencies or ())}
    for name in ("vitest", "jest"):
        start = posixpath.join(folder, f"{name}.config.")
        if any(own.startswith(start) for own in sources.files) or getattr(manifest, name, None):
            found.append(Script(name))
    found += [Script(name, is_declared=False) for name in ("vitest", "jest") if name in needs]
    return next((script for script in found if runner in ("", script.runner)), None)


def _scripts(line: str) -> Iterator[Script]:
    for command in re.split(r"&&|\|\||;", line):
        try:
            words = shlex.split(command)
        except ValueError:
            continue
        places = [at for at, word in enumerate(words) if _PROGRAM.fullmatch(word)]
        programs = [_PROGRAM.sub(r"\1", words[at]) for at in places]
        at = next((at for at, own in zip(places, programs, strict=True) if own[-2:] == "st"), None)
        if at is not None:
            runner = _PROGRAM.sub(r"\1", words[at])
            node = tuple(words[places[0] + 1 : at]) if programs[0] == "node" else ()
        elif places and "--test" in words:
            at, runner = places[0], "node"
            node = ("--import=tsx",) * (programs[0] == "tsx")
        else:
            continue
        assignments = filter(None, map(_VARIABLE.fullmatch, words[: places[0]]))
        variables = {found[1]: found[2] for found in assignments if "$" not in found[2]}
        yield Script(runner, variables, node, *_arguments(words[at + 1 :]))


def _arguments(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The options that are kept, and the paths."""
    options: list[str] = []
    paths: list[str] = []
    rest = without_selection(words[1:] if words[:1] in (["run"], ["watch"], ["dev"]) else words)
    for word in rest:
        if word[:1] in "|>" or word[:2] == "2>":
            break
        value = [next(rest, "")] if _WITH_VALUE.fullmatch(word) else []
        if not word.startswith("-"):
            paths.append(word)
        elif word != "--" and not _LEFT_OUT.fullmatch(word):
            options += [f"{word}={value[0]}"] if value and word[:2] == "--" else [word, *value]
    return tuple(options), tuple(paths)


def without_selection(words: Iterable[str]) -> Iterator[str]:
    """A runner's arguments, without those that choose tests by change, failure or shard."""
    last = ""
    for word in words:
        is_value = not word.startswith("-") and "=" not in last
        if is_value and _WITH_FILES.fullmatch(last):
            continue
        is_taken = _WITH_CHOICE.fullmatch(last) or (_WITH_COUNT.fullmatch(last) and word.isdigit())
        if is_value and is_taken:
            last = ""
        elif any(own.fullmatch(word) for own in (_SWITCH, _WITH_CHOICE, _WITH_COUNT, _WITH_FILES)):
            last = word
        else:
            last = ""
            yield word
