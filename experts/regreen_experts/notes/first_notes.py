"""The first notes of a project, from what its files say. Nothing is run."""

import configparser
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.core.words import listed
from regreen_experts.symbols import is_test_code, language_of
from regreen_experts.symbols.languages import all_languages, language_for
from regreen_memory import Note

_TEST_COMMANDS = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "pom.xml": "mvn test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
}
_DEPENDENCIES = (
    ("pyproject.toml", "project", "dependencies"),
    ("pyproject.toml", "tool", "poetry", "dependencies"),
    ("setup.cfg", "options", "install_requires"),
    ("requirements.txt",),
    ("package.json", "dependencies"),
    ("Cargo.toml", "dependencies"),
)
_NO_SOURCE = ("docs", "doc", "examples", "scripts")
_MOST = 12


def first_notes(sources: Sources) -> list[Note]:
    """The ids are fixed, so that a second survey adds nothing and overwrites no edit."""
    code = [f for f in sources.files if language_of(f) and f[0] != "."]
    found = {
        "stack": ("The stack", _stack(sources, code)),
        "layout": ("The layout", _layout(code)),
        "tests": ("How to run the tests", _tests(sources, code)),
    }
    return [
        Note(
            id=f"init-{id}",
            kind="constraint",
            title=title,
            body=body,
            severity="low",
            source="init",
        )
        for id, (title, body) in found.items()
        if body
    ]


def _stack(sources: Sources, code: list[str]) -> str:
    counts = Counter[str]()
    for language, count in Counter(map(language_for, code)).items():
        version = next(filter(None, (_at(sources, *keys) for keys in language.version_keys)), "")
        counts[f"{language.title} {version}".strip()] += count
    languages = [title for title, count in counts.most_common() if count >= 0.05 * len(code)]
    needs = [need for keys in _DEPENDENCIES for need in _lines(_at(sources, *keys))]
    named = (re.match(r"\s*([@\w][\w./-]+)(?![\w./-]*[:+])", str(need)) for need in needs)
    # Poetry lists the language's own version among the dependencies.
    version_keys = {keys[-1] for language in all_languages() for keys in language.version_keys}
    names = [name for name in dict.fromkeys(n[1] for n in named if n) if name not in version_keys]
    written = f"Written in {', '.join(languages)}." if languages else ""
    return f"{written} Depends on {_listed(names)}.".strip() if names else written


def _layout(code: list[str]) -> str:
    def top(file: str) -> str:
        parts = file.split("/")
        depth = 2 if parts[0] == "src" and len(parts) > 2 else 1
        return "/".join(parts[:depth]) + "/" * (len(parts) > depth)

    own = [file for file in code if file.split("/")[0] not in (*_NO_SOURCE, "setup.py")]
    source = Counter(top(file) for file in own if not is_test_code(file))
    tests = Counter(
        re.sub(r"(^|/)(tests?/).*", r"\1\2", file) for file in own if is_test_code(file)
    )
    parts = {"Source": source, "Tests": tests}
    return " ".join(
        f"{label}: {_listed([place for place, _ in places.most_common()])}."
        for label, places in parts.items()
        if places
    )


def _tests(sources: Sources, code: list[str]) -> str:
    tested = (language_for(file) for file in code if is_test_code(file) and "test" in file)
    commands = list(dict.fromkeys(own.test_command for own in tested if own.test_command))
    commands += [command for file, command in _TEST_COMMANDS.items() if sources.exists(file)]
    if _at(sources, "package.json", "scripts", "test"):
        commands.append("npm test")
    if re.search(r"(?m)^test *:", _text(sources, "Makefile")):
        commands.append("make test")
    return f"Run {' or '.join(f'`{command}`' for command in commands)}." if commands else ""


def _listed(names: list[str]) -> str:
    return listed([f"`{name}`" for name in names], _MOST)


def _text(sources: Sources, file: str) -> str:
    try:
        return sources.read(file) if sources.relative(Path(file)) else ""
    except RegreenError:
        return ""


def _at(sources: Sources, file: str, *keys: str) -> Any:
    """What the keys lead to in a manifest, or an empty string."""
    parsers: dict[str, Callable[[str], Any]] = {
        "toml": tomllib.loads,
        "json": json.loads,
        "cfg": _ini,
    }
    try:
        tree = parsers.get(file.rpartition(".")[2], str)(_text(sources, file))
    except (ValueError, configparser.Error):
        return ""
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree if isinstance(tree, str | list | dict) else ""


def _lines(entries: Any) -> Any:
    return entries.splitlines() if isinstance(entries, str) else entries


def _ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}
