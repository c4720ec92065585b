"""A script's line as the commands in it. A word keeps its spelling, for a shell to expand."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`"
_WORD = rf"""(?:'[^']*'|"(?:\\.|{_SUBSTITUTION}|[^"\\])*"|\\.|{_SUBSTITUTION}|[^\s;&|<>()])+"""
_TOKEN = re.compile(
    rf"#.*|(?P<redirection>(?:\d*[<>]+&?|&>+)[ \t]*{_WORD})"
    rf"|(?P<joint>&&|\|\||[;&|()\n])|(?P<word>{_WORD})"
)
_SILENCES = re.compile(r"[\d&]*>+ *(&\d|/dev/null)")
_XARGS = re.compile(r"(.*?) ?\| xargs(?: -[0r]+)* (\w.*)")
_VARIABLE = (
    r"\$\(pwd\)|`pwd`|\$(?P<name>\w+|[@*])|\$\{(?P<braced>\w+|[@*])(?::?-(?P<usual>[^}]*))?\}"
)
_QUOTED = re.compile(rf"""\\(?P<sign>["\\$`])|{_VARIABLE}""")
_BARE = re.compile(
    rf"""'(?P<single>[^']*)'|"(?P<double>(?:\\.|[^"\\])*)"|{_VARIABLE}"""
    # On Windows a backslash is part of a path.
    + (r"""|\\(?P<sign>["'])""" if os.name == "nt" else r"|\\(?P<sign>.)")
)
_INERT = re.compile(r"""'[^']*'|"[^"$`]*"|\\.""")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Word(Struct, frozen=True):
    spelling: str

    @classmethod
    def of(cls, text: str) -> "Word":
        return cls(shlex.quote(text))

    def value(self, env: Mapping[str, str] = {}) -> str:
        """Without its quotes, and with its variables filled in."""

        def piece(found: re.Match[str]) -> str:
            parts = found.groupdict()
            if parts.get("double") is not None:
                return _QUOTED.sub(piece, parts["double"])
            if (plain := parts["sign"] or parts.get("single")) is not None:
                return plain
            return env.get(parts["name"] or parts["braced"] or "PWD") or parts["usual"] or ""

        return _BARE.sub(piece, self.spelling)

    @property
    def needs_shell(self) -> bool:
        return re.search(r"[$`*?[{]|^~", _INERT.sub("", self.spelling)) is not None

    @property
    def runs_command(self) -> bool:
        plain = re.sub(_VARIABLE, "", _INERT.sub("", self.spelling))
        return re.search(_SUBSTITUTION, plain) is not None

    @property
    def assignment(self) -> tuple[str, "Word"] | None:
        found = _ASSIGNMENT.fullmatch(self.spelling)
        return (found[1], Word(found[2])) if found else None


class Command(Struct, frozen=True):
    words: tuple[Word, ...]
    tail: str
    """Its redirections, and the rest of its pipeline."""
    before: str
    after: str
    """These two are the signs that join it to its neighbours, such as `&&`."""
    depth: int
    """How many subshells it is in."""


def commands(text: str) -> Iterator[Command]:
    text = text.replace("\r\n", "\n").replace("\\\n", " ") + "\n"
    words: list[Word] = []
    tail: list[str] = []
    before, depth, is_piped = "", 0, False
    for token in _TOKEN.finditer(text):
        is_piped |= token["joint"] == "|"
        if token["word"] and not is_piped:
            words.append(Word(token["word"]))
        elif token["word"] or token["joint"] == "|" or token["redirection"]:
            tail += [token[0]] * (not _SILENCES.fullmatch(token[0]))
        elif joint := token["joint"]:
            if words:
                yield _without_xargs(Command(tuple(words), " ".join(tail), before, joint, depth))
            depth += (joint == "(") - (joint == ")")
            if joint not in "()" and (words or joint != "\n"):
                before = joint
            words, tail, is_piped = [], [], False


def _without_xargs(command: Command) -> Command:
    """`find test | xargs mocha` is `mocha $(find test)`."""
    if not (found := _XARGS.fullmatch(command.tail)) or not (last := [*commands(found[2])]):
        return command
    first = " ".join(word.spelling for word in command.words if word.spelling != "-print0")
    words = (*last[0].words, Word(f"$({first} {found[1]})"))
    return replace(command, words=words, tail=last[0].tail)


def with_variables(env: Mapping[str, str], assignments: Iterable[Word]) -> dict[str, str]:
    """Those that run a command are left to `command_line`."""
    env = dict(env)
    for name, word in filter(None, (own.assignment for own in assignments)):
        if not word.runs_command:
            env[name] = word.value(env)
    return env


def command_line(
    words: Sequence[Word], assignments: Iterable[Word], env: Mapping[str, str], tail: str
) -> list[str]:
    """As npm would start it. The shell of Windows expands no patterns."""
    late = [f"export {word.spelling};" for word in assignments if word.runs_command]
    if os.name == "nt" or not (late or tail or any(word.needs_shell for word in words)):
        return [word.value(env) for word in words]
    return ["sh", "-c", " ".join([*late, "exec", *(word.spelling for word in words), tail])]
