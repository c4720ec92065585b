"""Build tags: those that are on, and those that a file of tests needs as well."""

import re
import shlex
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from regreen_experts.runners.confinement.zones import UserFolders
from regreen_experts.runners.tools.conditions import Combined, Condition, missing_switches

_SET_BY_GO = re.compile(
    "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9"
    "|solaris|wasip1|windows|zos|unix|386|amd64(p32)?|arm(64)?(be)?|loong64|mips(64)?(p32)?(le)?"
    r"|ppc(64)?(le)?|riscv(64)?|s390x?|sparc(64)?|wasm|gc|gccgo|cgo|race|[am]san|boringcrypto|.*\..*"
)
_COMMENTS = re.compile(r"(?s)(?:\s|//[^\n]*|/\*.*?\*/)*")
_OPERATORS: dict[Literal["any", "all"], str] = {"any": "||", "all": "&&"}


def tags_on(arguments: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Of several `-tags`, Go takes the last, and those of GOFLAGS come first."""
    words, tags = [*_go_flags(env), *arguments], ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in ("-args", "--args"):
            break
        if found := re.fullmatch(r"--?tags(?:=(.*))?", word):
            tags = following if found[1] is None else found[1]
    return re.findall(r"[\w.]+", tags)


def _go_flags(env: Mapping[str, str]) -> list[str]:
    """From the variable, or else as `go env -w` has stored them."""
    flags, user = env.get("GOFLAGS", ""), UserFolders(env)
    if not flags and env.get("GOENV") != "off":
        with suppress(OSError):
            stored = user.named("GOENV", user.config / "go/env").read_text("utf-8", "replace")
            flags = "".join(re.findall(r"(?m)^GOFLAGS=(.*)", stored)[-1:])
    with suppress(ValueError):
        return shlex.split(flags)
    return flags.split()


def missing_tags(text: str, on: Sequence[str]) -> tuple[str, ...]:
    """By convention, `ignore` is a tag that nobody turns on."""
    missing = missing_switches(constraint_of(text), on)
    return () if "ignore" in missing else missing


def constraint_of(text: str) -> Condition:
    head = found[0] if (found := _COMMENTS.match(text)) else ""
    if line := re.search(r"(?m)^\s*//go:build\s(.*)", head):
        expression = line[1]
    else:
        old = (own.split() for own in re.findall(r"(?m)^\s*//\s*\+build\s(.*)", head))
        expression = "&&".join(f"({'||'.join(own)})".replace(",", "&&") for own in old)
    # Go says what is wrong with one that is cut short.
    with suppress(IndexError, RecursionError):
        return _joined(deque(re.findall(r"[\w.]+|&&|\|\||[!()]", expression)), "any")
    return None


def _joined(tokens: deque[str], how: Literal["any", "all"]) -> Condition:
    parts = []
    while True:
        parts.append(_joined(tokens, "all") if how == "any" else _term(tokens))
        if not tokens or tokens[0] != _OPERATORS[how]:
            return Combined(how, tuple(parts))
        tokens.popleft()


def _term(tokens: deque[str]) -> Condition:
    if (token := tokens.popleft()) == "!":
        return Combined("not", (_term(tokens),))
    if token == "(":
        inner = _joined(tokens, "any")
        tokens.popleft()
        return inner
    return None if _SET_BY_GO.fullmatch(token) else token
