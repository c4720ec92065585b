"""A script's line as the commands in it. A word keeps its spelling, for a shell to expand."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`"
_WORD = rf"""(?:'[^']*'|"(?:\\.|{_SUBSTITUTION}|[^"\\])*"|\\.|{_SUBSTITUTION}|[^\s;&|<>()])+"""
_TOKEN = re.compile(
    rf"\\\n|#.*|(?:\d*[<>]+&?|&>+)[ \t]*{_WORD}|(?P<joint>&&|\|\||[;&|()\n])|(?P<word>{_WORD})"
)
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
    before: str
    after: str
    """These two are the signs that join it to its neighbours, such as `&&`."""
    depth: int
    """How many subshells it is in."""


def commands(text: str) -> Iterator[Command]:
    """Redirections are left out."""
    words: list[Word] = []
    before, depth = "", 0
    for token in _TOKEN.finditer(text.replace("\r\n", "\n") + "\n"):
        if token["word"]:
            words.append(Word(token["word"]))
        elif joint := token["joint"]:
            if words:
                yield Command(tuple(words), before, joint, depth)
            depth += (joint == "(") - (joint == ")")
            if joint not in "()" and (words or joint != "\n"):
                before = joint
            words = []


def with_variables(env: Mapping[str, str], assignments: Iterable[Word]) -> dict[str, str]:
    """Those that run a command are left to `command_line`."""
    env = dict(env)
    for name, word in filter(None, (own.assignment for own in assignments)):
        if not word.runs_command:
            env[name] = word.value(env)
    return env


def command_line(
    words: Sequence[Word], assignments: Iterable[Word], env: Mapping[str, str]
) -> list[str]:
    """As npm would start it. The shell of Windows expands no patterns."""
    late = [f"export {word.spelling};" for word in assignments if word.runs_command]
    if os.name == "nt" or not (late or any(word.needs_shell for word in words)):
        return [word.value(env) for word in words]
    return ["sh", "-c", " ".join([*late, "exec", *(word.spelling for word in words)])]
