"""The ways in which one script starts others: package managers, task runners and shells."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from msgspec import Struct

from regreen_experts.runners.javascript.manifest import Manifest, fits
from regreen_experts.runners.javascript.programs import MANAGERS, ORCHESTRATORS
from regreen_experts.runners.javascript.shell import Word

_RUN = ("run", "run-script", "task", "run-many", "affected", "foreach", "workspace", "workspaces")
_FOR_FOLDER = ("--prefix", "-C", "--dir", "--cwd")
_FOR_MEMBERS = re.compile(
    r"-r|--recursive|-F|--filter.*|-ws?|--workspaces?(=.*)?|workspaces?|recursive|--all|-A"
)
_WITH_VALUE = re.compile(
    r"--(filter|workspace(-concurrency)?|scope|ignore|concurrency|include|exclude|projects"
    r"|loglevel|reporter|max-parallel|names|prefix(-colors)?|success|max-processes|cache-dir"
    r"|dir|cwd|from|jobs|output-logs|env-mode)|-[FC]|workspace"
)
_LAUNCHER = re.compile(
    r"(npx|pnpx|bunx|(npm|pnpm|yarn|bun) (exec|x))( (-y|--yes|--no|--no-install|--))* "
    r"|(pnpm|yarn)( run)?( -s| --silent)? (?=[^-])"
)


class Call(Struct, frozen=True):
    at: int
    """The place of its first word. Those before it are wrappers."""
    scripts: Sequence[str] = ()
    lines: Sequence[str] = ()
    more: Sequence[Word] = ()
    """Arguments for what it calls."""
    folder: str = ""
    is_for_members: bool = False
    is_optional: bool = False
    is_beside: bool = False
    """Whether they all run at once."""
    is_file: bool = False
    builds: bool = False


def without_launcher(words: Sequence[Word], manifest: Manifest) -> tuple[Word, ...]:
    """`npx jest` and `yarn jest` are `jest`."""
    values = [word.value() for word in words]
    for at in range(len(words)):
        found = _LAUNCHER.match(" ".join(values[at:]))
        if found and (end := at + found[0].count(" ")) < len(values):
            name, is_bare = values[end], bool(found[6])
            is_own = name in ("node", "vitest", "jest", "mocha") or manifest.has_link_for(name)
            if (is_own or manifest.program(name)) and not (is_bare and name in manifest.scripts):
                return (*words[:at], *words[end:])
    return tuple(words)


def call_in(words: Sequence[Word], manifest: Manifest, folder: str) -> Call | None:
    values = [word.value() for word in words]
    if values[0] in ("echo", "docker", "docker-compose", "start-server-and-test", "start-test"):
        return None
    for at, name in enumerate(values):
        rest = values[at + 1 :]
        if name in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
            return _all_of(at, name, rest, manifest)
        if name in ("concurrently", "conc"):
            return _side_by_side(at, rest, manifest)
        if name in ORCHESTRATORS or (name, rest[:1]) == ("vp", ["run"]):
            return _orchestrated(at, name, rest)
        if name in ("sh", "bash") and rest[:1] == ["-c"]:
            return Call(at, lines=rest[1:2])
        if name.endswith(".sh") and (at == 0 or values[at - 1] in ("sh", "bash", "--")):
            file = posixpath.normpath(posixpath.join(folder, name))
            if manifest.sources.exists(file):
                text = manifest.sources.data(file).decode("utf-8-sig", errors="replace")
                start = at - (at > 0 and values[at - 1] != "--")
                return Call(start, lines=[text], folder=posixpath.dirname(name), is_file=True)
        is_task = (name, rest[:1]) in (("node", ["--run"]), ("deno", ["task"]))
        if name == "glob" and rest[:1] in (["-c"], ["--cmd"]) and rest[2:]:
            return Call(at, lines=[f"{rest[1]} {shlex.join(rest[2:])}"])
        if is_task or (name in MANAGERS and (name, _bare(rest)[:1]) != ("bun", ["test"])):
            return _managed(at, words, manifest)
    return None


def _managed(at: int, words: Sequence[Word], manifest: Manifest) -> Call | None:
    """`npm run NAME`, in its many spellings."""
    values = [word.value() for word in words]
    place, folder, for_members = at + 1, "", False
    while place < len(values) and (values[place][:1] == "-" or values[place] in _RUN):
        place += 1 + _takes_value(values[place], values[at])
    if place >= len(values):
        return None
    # npm takes its own options after the name too.
    end = values.index("--", place) if "--" in values[place:] else None
    is_npm = values[at] == "npm"
    own = values[at + 1 : end if is_npm else place]
    for option, value in zip(own, [*own[1:], ""], strict=False):
        name, _, attached = option.partition("=")
        folder = (attached or value) if name in _FOR_FOLDER else folder
        for_members |= bool(_FOR_MEMBERS.fullmatch(option)) and (is_npm or option != "-w")
    after = (end + 1 if end else len(words)) if is_npm else place + 1
    more = [word for word in words[after:] if word.spelling != "--"]
    name = "test" if values[place] in ("t", "tst") else values[place]
    if name == "exec" and for_members:
        return Call(at, lines=[" ".join(word.spelling for word in more)], is_for_members=True)
    names = [name]
    if re.fullmatch("/.+/", name):
        names = [script for script in manifest.scripts if _searches(name[1:-1], script)]
    elif values[at] == "bun" and name not in manifest.scripts and not (folder or for_members):
        # It runs files and programs too.
        return None
    is_optional = "--if-present" in values or name in ("install", "i", "ci")
    return Call(at, names, (), more, folder, for_members, is_optional=is_optional)


def _takes_value(option: str, program: str) -> bool:
    return bool(_WITH_VALUE.fullmatch(option)) or (program, option) == ("npm", "-w")


def _searches(pattern: str, text: str) -> bool:
    try:
        return re.search(pattern, text) is not None
    except re.error:
        return False


def _bare(words: Sequence[str], *with_value: str) -> list[str]:
    """Those before `--` that are neither an option nor its value."""
    words = words[: words.index("--")] if "--" in words else words
    pairs = zip(["", *words], words, strict=False)
    taken = (word for last, word in pairs if not (last in with_value or _takes_value(last, "")))
    return [word for word in taken if not word.startswith("-")]


def _matching(pattern: str, manifest: Manifest) -> list[str]:
    found = (n for n in manifest.scripts if fits(n.replace(":", "/"), pattern.replace(":", "/")))
    return list(found) if "*" in pattern else [pattern]


def _all_of(at: int, program: str, rest: Sequence[str], manifest: Manifest) -> Call:
    lines: list[str] = []
    for pattern, _, more in (task.partition(" ") for task in _bare(rest)):
        more = re.sub(r"^-- |\{[@*\d]\}", "", more)
        lines += (f"npm run {name} -- {more}" for name in _matching(pattern, manifest))
    is_beside = program == "run-p" or not {"-p", "--parallel"}.isdisjoint(rest)
    return Call(at, lines=lines, is_beside=is_beside)


def _side_by_side(at: int, rest: Sequence[str], manifest: Manifest) -> Call:
    lines: list[str] = []
    for line in _bare(rest, "-n", "-c", "-p", "-s", "-m"):
        if short := re.fullmatch(r"(?:npm|pnpm|yarn|bun|node):([^\s(]+)(?:\(!(.*)\))?(.*)", line):
            pattern = re.escape(short[1]).replace(r"\*", ".*")
            names = (name for name in manifest.scripts if re.fullmatch(pattern, name))
            kept = (name for name in names if not (short[2] and _searches(short[2], name)))
            lines += (f"npm run {name} {short[3]}" for name in kept)
        else:
            lines.append(line)
    return Call(at, lines=lines, is_beside=True)


def _orchestrated(at: int, program: str, rest: Sequence[str]) -> Call:
    """`turbo run test lint`, or `nx run-many --target=test`."""
    more = [Word.of(word) for word in rest[rest.index("--") + 1 :]] if "--" in rest else []
    rest = [part for word in rest for part in re.sub("^(-t|--targets?)=", "", word).split(",")]
    names = [word for word in _bare(rest, "-p", "-j") if word not in _RUN]
    if program == "nx" and rest[:1] not in (["run-many"], ["affected"]):
        # It names one project, after the target or before it.
        names = [name.split(":", 1)[-1] if rest[0] == "run" else name for name in names[:1]]
    return Call(at, names, more=more, is_for_members=True, builds=True)
