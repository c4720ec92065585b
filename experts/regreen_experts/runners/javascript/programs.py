"""What the programs in a test script are for."""

import posixpath
import re
from collections.abc import Sequence
from typing import Literal

from regreen_experts.runners.javascript.manifest import Manifest, needs_of

Role = Literal["suite", "check", "work", "unrun", "idle"]
"""A `check` only judges the code, and `work` may make what later steps need. What is `unrun` would
not end or work in a copy. What is `idle` has no bearing on the result."""

MANAGERS = ("npm", "pnpm", "yarn", "bun", "nr", "nub")
ORCHESTRATORS = ("turbo", "nx", "lerna", "moon", "rush", "lage", "wsrun", "ultra")

_IDLE = re.compile(
    r"echo|printf|true|false|:|exit|set|clear|sleep|open|cat|ls|pwd|is-ci"
    r"|test|\[\[?|fi|done|esac|only-allow|husky"
)
_CHECKS = re.compile(
    r"\w*lint(-\w+)?|xo|(semi|ts-)?standard|prettier|oxfmt|dprint|biome|rome|js[ch](s|int)|gts"
    r"|tsd|tstyche|attw|flow|knip|size-limit|svelte-check|vue-tsc|type-coverage|depcheck|madge"
    r"|cspell|remark|sherif|manypkg|syncpack|installed-check"
)
_MEASURERS = ("c8", "nyc", "istanbul")
_FOR_FILES = ("rm", "rimraf", "del", "del-cli", "premove", "shx", "cp", "cpy", "mv", "mkdir", "tsc")
_UNRUN = re.compile(
    r"playwright|cypress|karma|ng|wdio|nightwatch|testcafe|detox|(test-)?storybook|nodemon|wait-on"
    r"|start-(server-and-)?test|docker(-compose)?|podman(-compose)?|kubectl|ssh|sudo|git"
    r"|if|elif|then|else|for|while|until|do|case|source|\.|npx|bunx|pnpx"
)
_RUNNER = re.compile(r"(?:\S*node_modules/\S*/)?(?:_|ts-)?(vitest|jest|mocha)(?:\.[cm]?js)?")
_NO_TESTS = ("bench", "list", "init", "typecheck", "--clearCache", "--listTests", "--version")
_STARTS_JEST = re.compile(r"""(?s)(?=.*["']jest(-cli)?["'])(?=.*process\.argv)""")
_LOADED = re.compile(r"""(?m)^(?:import |require\()["'](\.[^"']+)""")
_INTERPRETERS = ("node", "tsx", "ts-node", "babel-node")


def role_of(words: Sequence[str]) -> Role:
    """Of a command that starts no known runner."""
    name = posixpath.basename(words[0])
    if _IDLE.fullmatch(name):
        return "idle"
    if _UNRUN.fullmatch(name) or name in (*MANAGERS[:3], *ORCHESTRATORS) or "--watch" in words:
        return "unrun"
    is_tool = name in ("deno", "next", "astro", "vp", "vue-cli-service", "tsdx")
    is_check = is_tool and not {"lint", "check", "fmt"}.isdisjoint(words[1:2])
    is_check |= "--noemit" in map(str.lower, words)
    return "check" if is_check or _CHECKS.fullmatch(name) else "work"


def reports_coverage(words: list[str]) -> bool:
    """Such a step has nothing to read, since the runner is told to measure none."""
    is_report = words[1:2] in ([], ["report"], ["check-coverage"], ["merge"])
    return words[0] in ("codecov", "coveralls") or (words[0] in _MEASURERS and is_report)


def runner_in(words: Sequence[str], manifest: Manifest, folder: str) -> tuple[str, int, int] | None:
    """The kind of runner, the place of its program, and that of its first argument."""
    if role_of(words) in ("idle", "check") or words[0] in _FOR_FILES or words[0] == "docker":
        return None
    for at, word in enumerate(words):
        following = "".join(words[at + 1 : at + 2])
        if found := _RUNNER.fullmatch(word):
            return None if following in _NO_TESTS else (found[1], at, at + 1)
        verbs = (n for n in range(at + 1, len(words)) if not words[n].startswith("-"))
        if word in ("bun", "deno") and words[(verb := next(verbs, at))] == "test":
            return word, at, verb + 1
        if following.startswith("test") and (kind := _wrapped_by(word, manifest)):
            return kind, at, at + 2
    for at in (at for at, word in enumerate(words) if word in _INTERPRETERS):
        if "--test" in words[at:]:
            return "node", at, at + 1
        for place, word in enumerate(words[at + 1 :], at + 1):
            text = _script_text(manifest, folder, word)
            if _STARTS_JEST.match(text):
                return "jest", place, place + 1
            if words[at] in _INTERPRETERS[:2] and re.search(r"""["']node:test["']""", text):
                # A script that calls `run` is a runner of its own.
                return None if re.search(r"\brun\(\s*[{)]", text) else ("node", at, at + 1)
    return None


def _wrapped_by(program: str, manifest: Manifest) -> str:
    """The runner to which `PROGRAM test` hands its arguments, as `react-scripts test` does."""
    if program.startswith("-") or (file := manifest.program(program)) is None:
        return "jest" if program == "react-scripts" else ""
    package = next(folder for folder in file.parents if (folder / "package.json").is_file())
    needs = needs_of(package)
    if not {"jest", "jest-cli", "react-scripts"}.isdisjoint(needs):
        return "jest"
    if program == "vue-cli-service" and "@vue/cli-plugin-unit-jest" in manifest.needs:
        return "jest"
    return "vitest" if "vitest" in needs else ""


def _script_text(manifest: Manifest, folder: str, word: str, *, depth: int = 1) -> str:
    """With that of the files which it loads, as a list of test files does."""
    path, sources = posixpath.normpath(posixpath.join(folder, word)), manifest.sources
    files = (own for own in (path, f"{path}.js", f"{path}/index.js") if own in sources.entries)
    if not (file := next((own for own in files if sources.exists(own)), "")):
        return ""
    text, home = sources.data(file).decode(errors="replace"), posixpath.dirname(file)
    loaded = _LOADED.findall(text) if depth else ()
    return "\n".join([text, *(_script_text(manifest, home, own, depth=0) for own in loaded)])
