"""Reads the folders that a `go.work` uses, and those that a `replace` leads to."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.tools.beyond import reached_by

_PATH = r"""(?:"([^"\n]+)"|`([^`\n]+)`|([^\s()"`]+))"""


def is_outside_its_workspace(sources: Sources, folder: str) -> bool:
    """Whether the nearest `go.work` leaves a module out, so that Go refuses to build it."""
    module = sources.root / folder
    for top in (module, *module.parents):
        file = sources.relative(top / "go.work")
        with suppress(OSError, RegreenError):
            data = (top / "go.work").read_bytes() if file is None else sources.data(file)
            used = (os.path.realpath(top / own) for own in _used(data.decode(errors="replace")))
            return os.path.realpath(module) not in used
    return False


def folders_beyond(sources: Sources) -> Iterator[Path]:
    return reached_by(sources, ("go.mod", "go.work"), lambda text: (*_used(text), *_replaced(text)))


def _used(text: str) -> Iterator[str]:
    for block, line in re.findall(r"(?m)^\W*?use\b\s*(?:\(((?s:.*?))\)\s*$|(.*))", _code(text)):
        yield from map("".join, re.findall(_PATH, block or line))


def _replaced(text: str) -> Iterator[str]:
    return map("".join, re.findall(rf"=>\s*{_PATH}", _code(text)))


def _code(text: str) -> str:
    return re.sub(r"//.*", "", text)
