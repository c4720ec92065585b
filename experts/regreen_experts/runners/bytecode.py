"""Lends a copy the bytecode of the user's own runs, since compiling a large project takes long."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources

_HEADER = 16
_CHECKED_BY_HASH = b"\x03\0\0\0"


def lend_bytecode(sources: Sources, root: Path) -> None:
    """Copy what is sure to have been compiled from the text that the copy at `root` holds."""
    folders = defaultdict(set)
    for file in sources.files:
        if file.endswith(".py") and file not in sources.buffers:
            folder, _, name = file.rpartition("/")
            folders[folder].add(name)
    for folder, names in folders.items():
        original, twin = f"{sources.root}/{folder}/", f"{root}/{folder}/"
        with suppress(OSError, RegreenError), os.scandir(original + "__pycache__") as entries:
            os.makedirs(twin + "__pycache__", exist_ok=True)
            for entry in entries:
                name = entry.name.partition(".")[0] + ".py"
                if name in names and entry.name.endswith(".pyc"):
                    text = sources.data(f"{folder}/{name}".lstrip("/"))
                    if data := _lent(entry, original + name, twin + name, text):
                        with open(f"{twin}__pycache__/{_lent_name(entry.name)}", "wb") as copy:
                            copy.write(data)


def _lent_name(name: str) -> str:
    """pytest may leave the original's path in its bytecode, so only the probe is to find that."""
    return name.removesuffix(".pyc") + ".lent.pyc" if "pytest-" in name else name


def _lent(compiled: os.DirEntry[str], source: str, twin: str, text: bytes) -> bytes:
    with open(compiled, "rb", buffering=0) as bytecode, open(source, "rb", buffering=0) as file:
        data, is_same, status = bytecode.read(), file.read() == text, os.stat(source)
    if data[4:8] == _CHECKED_BY_HASH:
        return data
    # The header has whole seconds, so it would also fit an edit made just after the compilation.
    is_newer = compiled.stat().st_mtime_ns > status.st_mtime_ns
    if not (is_same and is_newer and data[4:_HEADER] == _stamp(status)):
        return b""
    return data[:4] + _stamp(os.stat(twin)) + data[_HEADER:]


def _stamp(status: os.stat_result) -> bytes:
    fields = (0, int(status.st_mtime), status.st_size)
    return b"".join((field & 0xFFFFFFFF).to_bytes(4, "little") for field in fields)
