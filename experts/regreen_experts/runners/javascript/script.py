"""Follows a package's script through the scripts that it calls, down to its steps."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from regreen_experts.core.errors import RegreenError
from regreen_experts.runners.javascript.calls import Call, call_in, without_launcher
from regreen_experts.runners.javascript.manifest import Manifest
from regreen_experts.runners.javascript.programs import Role, reports_coverage, role_of, runner_in
from regreen_experts.runners.javascript.shell import Command, Word, commands

_DEEPEST = 12
_SETTERS = ("cross-env", "cross-env-shell", "env", "export", "exec", "time", "{", "}")
_OWN_FOLDER = re.compile(r"\$\(dirname [^)]*\)|`dirname [^`]*`")


class Step(Struct, frozen=True, eq=False):
    """One command of a script."""

    manifest: Manifest
    folder: str
    home: str
    """The folder of the package whose test script leads to it."""
    variables: tuple[Word, ...] = ()
    words: tuple[Word, ...] = ()
    """With the wrappers that an outer script puts before it."""
    role: Role = "idle"
    runner: str = ""
    program: int = 0
    arguments: int = 0
    """These two are places among the words of a suite."""
    tail: str = ""
    """Redirections and pipes. A suite has none, since they would only format its output."""
    may_fail: bool = False
    builds_members: bool = False
    """Whether it has the workspace's packages built, as `turbo test` does."""

    @property
    def text(self) -> str:
        where = f" (in {self.folder})" if self.folder != self.home else ""
        return " ".join([*(word.spelling for word in self.words), self.tail]).strip() + where


class Scripts:
    def __init__(self, manifest: Manifest, members: Callable[[Manifest], list[Manifest]]) -> None:
        self._start, self._members = Step(manifest, manifest.folder, manifest.folder), members

    def steps(self, name: str) -> list[Step]:
        """Those of `npm run NAME`, in order."""
        return list(self._named(name, self._start, (), ()))

    def line(self, text: str) -> list[Step]:
        return list(self._line(text, self._start, (), ()))

    def _named(
        self, name: str, outer: Step, more: Sequence[Word], path: tuple[str, ...]
    ) -> Iterator[Step]:
        """`outer` has the variables and wrappers, and `more` is appended to the script."""
        manifest = outer.manifest
        if (key := f"{manifest.file} {name}") in path or len(path) > _DEEPEST:
            return
        for own in (name,) if manifest.is_deno else (f"pre{name}", name, f"post{name}"):
            event = Word(f"npm_lifecycle_event={Word.of(own).spelling}")
            start = replace(outer, folder=manifest.folder, variables=(*outer.variables, event))
            text = manifest.scripts.get(own, "")
            yield from self._line(text, start, more if own == name else (), (*path, key))

    def _line(
        self, text: str, outer: Step, more: Sequence[Word], path: tuple[str, ...]
    ) -> Iterator[Step]:
        found, states, has_tested = list(commands(text)), [outer], False
        for at, command in enumerate(found, 1):
            states = (states + states[-1:] * command.depth)[: command.depth + 1]
            # That is for when tests have failed.
            if command.before == "||" and has_tested:
                continue
            if at == len(found):
                command = replace(command, words=(*command.words, *more))
            own = _with_variables(command, states[-1])
            values = [word.value() for word in own.words]
            if not values:
                states[-1] = replace(own, words=states[-1].words)
            elif values[0] == "cd":
                states[-1] = replace(states[-1], folder=_joined(own.folder, "".join(values[1:2])))
            else:
                may_fail = own.may_fail or (command.after == "||" and not _fails(found[at:]))
                own = replace(own, tail=command.tail, may_fail=may_fail)
                steps = list(self._command(own, states[-1].words, path))
                has_tested = any(step.role in ("suite", "check") for step in steps)
                yield from map(_in_background, steps) if command.after == "&" else steps

    def _command(
        self, step: Step, wrappers: tuple[Word, ...], path: tuple[str, ...]
    ) -> Iterator[Step]:
        words = without_launcher(step.words, step.manifest)
        if call := call_in(words, step.manifest, step.folder):
            before = _unmeasured(words[: call.at], step.manifest)
            outer = replace(step, words=(*wrappers, *before), tail="")
            yield from self._called(call, outer, replace(step, words=words, role="unrun"), path)
            return
        values = [word.value() for word in words]
        if found := runner_in(values, step.manifest, step.folder):
            runner, program, arguments = found
            head = (*wrappers, *_unmeasured(words[:program], step.manifest))
            places = {"program": len(head), "arguments": len(head) + arguments - program}
            words = (*head, *words[program:])
            yield replace(step, words=words, role="suite", runner=runner, tail="", **places)
        elif reports_coverage(values):
            return
        elif (role := role_of(values)) != "idle" or ">" in step.tail:
            yield replace(step, words=(*wrappers, *words), role="work" if role == "idle" else role)

    def _called(
        self, call: Call, outer: Step, unrun: Step, path: tuple[str, ...]
    ) -> Iterator[Step]:
        if len(path) > _DEEPEST:
            yield unrun
            return
        for text in call.lines:
            if call.is_for_members:
                for own in self._members(outer.manifest):
                    start = replace(outer, manifest=own, folder=own.folder)
                    yield from self._line(text, start, (), (*path, ""))
                continue
            text = _OWN_FOLDER.sub(call.folder or ".", text) if call.is_file else text
            steps = list(self._line(text, outer, call.more, (*path, "")))
            if call.is_file and not _is_plain(text, steps):
                steps = [replace(unrun, role="work")]
            yield from map(_in_background, steps) if call.is_beside else steps
        for name in call.scripts:
            if call.is_for_members:
                yield from self._in_members(name, call.more, outer, unrun, path)
            elif (manifest := self._manifest_in(call, outer)) and name in manifest.scripts:
                steps = list(self._named(name, replace(outer, manifest=manifest), call.more, path))
                yield from map(_in_background, steps) if call.is_beside else steps
            elif not call.is_optional:
                yield unrun
        if call.builds:
            yield replace(unrun, role="idle", builds_members=True)

    def _in_members(
        self, name: str, more: Sequence[Word], outer: Step, unrun: Step, path: tuple[str, ...]
    ) -> Iterator[Step]:
        # A member is built when a test needs it.
        if re.match("build|compile|bundle", name):
            yield replace(outer, role="idle", builds_members=True)
            return
        members = [own for own in self._members(outer.manifest) if name in own.scripts]
        if not members and name in outer.manifest.scripts:
            # A task runner takes the top for a package too.
            own = self._named(name, outer, (), path)
            yield from (step for step in own if not step.builds_members)
        elif not members and re.search("lint|check|types|e2e", name):
            yield replace(unrun, words=(*unrun.words[:1], Word.of(name)))
        for member in members:
            yield from self._named(name, replace(outer, manifest=member), more, path)

    def _manifest_in(self, call: Call, outer: Step) -> Manifest | None:
        folder = _joined(outer.folder, call.folder)
        if folder == outer.manifest.folder:
            return outer.manifest
        with suppress(RegreenError):
            own = Manifest(outer.manifest.sources, posixpath.join(folder, "package.json"))
            return own if own.fields else outer.manifest
        return None


def _with_variables(command: Command, state: Step) -> Step:
    """The command's own words, without those that set variables."""
    words = [word for word in command.words if word.spelling not in ('"$@"', "$@", "$*")]
    variables = list(state.variables)
    while words and (words[0].assignment or words[0].spelling in _SETTERS):
        if words[0].spelling == "env" and "".join(w.spelling for w in words[1:2]).startswith("-"):
            break
        first = words.pop(0)
        if first.assignment:
            variables.append(first)
        elif first.spelling == "export" and all(word.runs_command for word in words):
            variables, words = [*variables, *words], []
        elif first.spelling == "cross-env-shell":
            own = list(takewhile(lambda word: word.assignment, words))
            line = " ".join(word.value() for word in words[len(own) :])
            words = [*own, Word("sh"), Word("-c"), Word.of(line)]
        elif first.spelling == "cross-env":
            # It takes an assignment in quotes too.
            words = [_unquoted(word) for word in words[:1]] + words[1:]
    return replace(state, variables=tuple(variables), words=tuple(words))


def _fails(rest: Sequence[Command]) -> bool:
    """Whether what follows `||` makes the script fail after all."""
    lines = (" ".join(word.spelling for word in command.words) for command in rest)
    return any(re.fullmatch(r"false|exit( [^0].*)?", line) for line in lines)


def _unquoted(word: Word) -> Word:
    found = re.fullmatch(r"""(["'])(\w+=)(.*)""", word.spelling)
    return Word(found[2] + found[1] + found[3]) if found else word


def _unmeasured(wrappers: Sequence[Word], manifest: Manifest) -> Sequence[Word]:
    """Without a tool for coverage, unless it also loads a compiler."""
    values = [word.value() for word in wrappers]
    if (at := next((at for at, own in enumerate(values) if own in ("c8", "nyc")), None)) is None:
        return wrappers
    settings = f"{values} {manifest.fields.get('nyc')} {manifest.text_of('.nycrc', 'nyc.config')}"
    if values[at] == "nyc" and re.search(r"require\W", settings):
        return wrappers
    later = (n for n in range(at + 1, len(values)) if _is_program(values[n], manifest))
    return (*wrappers[:at], *wrappers[next(later, len(values)) :])


def _is_program(word: str, manifest: Manifest) -> bool:
    return word in ("node", "env") or (word[:1].isalpha() and bool(manifest.program(word)))


def _in_background(step: Step) -> Step:
    """What runs beside the tests and is no check is likely a server."""
    is_endless = re.search(r"serve|start|\bdev\b|watch|preview", step.text)
    return replace(step, role="unrun") if step.role == "work" and is_endless else step


def _is_plain(text: str, steps: Sequence[Step]) -> bool:
    """Whether a shell script is a mere list of commands, some of which run tests."""
    has_logic = re.search(r"(?m)^\s*((if|for|while|case|trap|source|\.)\s|\w+\s*\(\))|<<", text)
    return not has_logic and any(step.role == "suite" for step in steps)


def _joined(folder: str, path: str) -> str:
    return re.sub(r"^\.$", "", posixpath.normpath(posixpath.join(folder, path)))
