"""Lends a copy the bytecode of earlier runs, since compiling a large project takes long."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources

_HEADER = 16
_CHECKED_BY_HASH = b"\x03\0\0\0"


class Compiled(Struct, frozen=True):
    file: str
    text: bytes
    """What it was compiled from."""
    name: str
    data: bytes


def bytecode_in(root: Path, sources: Sources) -> Iterator[Compiled]:
    """What is sure to have been compiled from the text that these sources have."""
    folders = defaultdict(set)
    for file in sources.files:
        if file.endswith(".py") and file not in sources.buffers:
            folder, _, name = file.rpartition("/")
            folders[folder].add(name)
    for folder, names in folders.items():
        with suppress(OSError, RegreenError), os.scandir(f"{root}/{folder}/__pycache__") as entries:
            for entry in entries:
                name = entry.name.partition(".")[0] + ".py"
                if name in names and entry.name.endswith(".pyc") and ".lent." not in entry.name:
                    text = sources.data(file := f"{folder}/{name}".lstrip("/"))
                    if data := _checked(entry, f"{root}/{file}", text):
                        yield Compiled(file, text, _lent_name(entry.name), data)


def lend_bytecode(bytecode: Iterable[Compiled], sources: Sources, root: Path) -> None:
    """Give it to the clean copy of these sources at `root`, for the files whose text it fits."""
    for own in bytecode:
        with suppress(OSError, RegreenError):
            if sources.exists(own.file) and sources.data(own.file) == own.text:
                data, twin = own.data, root / own.file
                if data[4:8] != _CHECKED_BY_HASH:
                    data = data[:4] + _stamp(os.stat(twin)) + data[_HEADER:]
                (folder := twin.with_name("__pycache__")).mkdir(exist_ok=True)
                # Changed code may have left a link in either place.
                if not folder.is_symlink():
                    (folder / own.name).unlink(missing_ok=True)
                    with open(folder / own.name, "xb") as copy:
                        copy.write(data)


def _lent_name(name: str) -> str:
    """pytest may leave the original's path in its bytecode, so only the probe is to find that."""
    return name.removesuffix(".pyc") + ".lent.pyc" if "pytest-" in name else name


def _checked(compiled: os.DirEntry[str], source: str, text: bytes) -> bytes:
    with open(compiled, "rb", buffering=0) as bytecode, open(source, "rb", buffering=0) as file:
        data, is_same, status = bytecode.read(), file.read() == text, os.stat(source)
    if data[4:8] == _CHECKED_BY_HASH:
        return data
    # The header has whole seconds, so it would also fit an edit made just after the compilation.
    is_newer = compiled.stat().st_mtime_ns > status.st_mtime_ns
    return data if is_same and is_newer and data[4:_HEADER] == _stamp(status) else b""


def _stamp(status: os.stat_result) -> bytes:
    fields = (0, int(status.st_mtime), status.st_size)
    return b"".join((field & 0xFFFFFFFF).to_bytes(4, "little") for field in fields)
