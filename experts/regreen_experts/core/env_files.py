"""Finds and reads the files in which a project keeps its secrets, to learn what must not leak."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from regreen_experts.core.sources import Sources, is_tool_folder, repository_parents

Variable = tuple[str, str]
"""A name and its value."""

_NAME = re.compile(
    r"(?i)(?:^|/)(?:\.envs?/.*|\.(?:env(?:rc)?|flaskenv)(?:[._-][^/]*)?|\.dev\.vars)$"
)
_SUFFIX = re.compile(r"(?i)\.env(?:\.(?:local|dev\w*|prod\w*|staging))?$")
_MADE_UP = re.compile(r"(?i)[._-](?:example|sample|template|dist|defaults?|test(?:ing)?|ci)\b")
_CONFIGURATION = (".yaml", ".yml", ".toml", ".json", ".ini", ".cfg", ".conf", ".properties", ".py")
_SETTING = re.compile(
    r"""(?m)\b([A-Za-z_][\w.-]{0,80})["']?[ \t]{0,40}[=:][ \t]{0,40}"""
    r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'#,()\[\]{}]+)[ \t]*(?:#.*)?$)"""
)
_MOST_BYTES, _MOST_CONFIGURATION_BYTES, _MOST_CONFIGURATIONS = 1_000_000, 100_000, 100
_MOST_ENTRIES, _MOST_IN_IGNORED = 200_000, 300


def is_env_file(file: str) -> bool:
    return bool(_NAME.search(file) or _SUFFIX.search(file))


def variables_around(root: Path) -> tuple[list[Variable], list[Variable]]:
    """Those of a project's env files, and those of its other configuration that git ignores."""
    sources = Sources(root)
    entries = list(islice(sources.walk(), _MOST_ENTRIES))
    others = [e for e, is_ignored in entries if is_ignored and e.lower().endswith(_CONFIGURATION)]
    others.sort(key=lambda entry: entry.count("/"))
    return (
        [each for path in _env_files(sources, entries) for each in variables_in(path)],
        [each for entry in others[:_MOST_CONFIGURATIONS] for each in _settings_in(root / entry)],
    )


def _env_files(sources: Sources, entries: list[tuple[str, bool]]) -> Iterator[Path]:
    """All but the samples and the tests' own, whose values are made up unless git ignores them."""
    root = sources.root
    for entry, is_ignored in entries:
        if is_ignored and os.path.isdir(root / entry):
            yield from _inside(root, entry)
        elif is_env_file(entry) and (
            is_ignored or not (_MADE_UP.search(Path(entry).name) or sources.leads_out(entry))
        ):
            yield root / entry
    # A package in a larger repository also loads the files above it.
    for folder in repository_parents(root):
        with suppress(OSError):
            names = filter(is_env_file, os.listdir(folder))
            yield from (folder / name for name in names if not _MADE_UP.search(name))


def variables_in(path: Path) -> list[Variable]:
    """Every assignment, also those that a later one overrides. Empty if it cannot be read."""
    from dotenv.parser import parse_stream

    found = []
    for binding in parse_stream(io.StringIO(_text(path, _MOST_BYTES))):
        if binding.key and binding.value:
            found.append((binding.key, binding.value))
        else:
            # A key that is commented out, or whose line is malformed, is a key all the same.
            found += re.findall(r"""(\w+)\s*[=:][ \t]*["']?([^\s"']+)""", binding.original.string)
    return found


def _settings_in(path: Path) -> Iterator[Variable]:
    """Whatever the format, a secret stands after its name. In code, a bare word is no value."""
    for found in _SETTING.finditer(_text(path, _MOST_CONFIGURATION_BYTES)):
        if value := found[2] or found[3] or (path.suffix != ".py" and found[4]):
            yield found[1], value


def _text(path: Path, most: int) -> str:
    # A password manager may serve the file as a pipe, and reading that would wait for it.
    if os.path.isfile(path):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(most)
    return ""


def _inside(root: Path, folder: str) -> Iterator[Path]:
    """An ignored folder may hold a whole data set, so only its first entries are looked at."""
    waiting, left = [root / folder], _MOST_IN_IGNORED
    while waiting and left > 0:
        place = waiting.pop(0)
        if place.name == "node_modules" or is_tool_folder(place):
            continue
        with suppress(OSError), os.scandir(place) as entries:
            for entry in islice(entries, left):
                left -= 1
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(place / entry.name)
                elif is_env_file(f"{place.relative_to(root).as_posix()}/{entry.name}"):
                    yield place / entry.name
