"""A change to one file as a git delta, which copies bytes from the old file without naming them."""

import base64
import hashlib
import json
import re
import string
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.git import git
from regreen_experts.core.sources import Sources, repository_root

_LENGTHS = string.ascii_uppercase + string.ascii_lowercase
_MOST_INSERTED, _MOST_COPIED = 0x7F, 0xFFFF


def binary_diff(
    sources: Sources, file: str, before: str | None, after: str, secrets: Collection[str] = ()
) -> str:
    """For `git apply`. Even in a changed line, the `secrets` are copied and not spelled."""
    old, new = (sources.encode(file, text) for text in (before or "", after))
    git_id = ""
    with suppress(RegreenError):
        asked = ("hash-object", "--stdin", f"--path={file}")
        git_id = git(sources.root, *asked, given=old).decode().strip()
    algorithm = "sha256" if len(git_id) == 64 else "sha1"
    # git applies a patch to the file as it would store it, which may be with other line ends.
    if b"\r\n" in old and git_id == _blob_id(old.replace(b"\r\n", b"\n"), algorithm):
        old, new = old.replace(b"\r\n", b"\n"), new.replace(b"\r\n", b"\n")
    # Unlike a plain diff, this kind names its file from the top of the repository.
    top = repository_root(sources.root) or sources.root
    path = (sources.root / file).relative_to(top).as_posix()
    names = " ".join(json.dumps(f"{side}/{path}", ensure_ascii=False) for side in "ab")
    delta = _size(len(old)) + _size(len(new)) + b"".join(_instructions(old, new, secrets))
    new_id = _blob_id(new, algorithm)
    packed = zlib.compress(delta)
    rows = (packed[at : at + len(_LENGTHS)] for at in range(0, len(packed), len(_LENGTHS)))
    return "\n".join(
        [
            f"diff --git {names}",
            *(["new file mode 100644"] if before is None else []),
            f"index {'0' * len(new_id) if before is None else _blob_id(old, algorithm)}..{new_id}",
            "GIT binary patch",
            f"delta {len(delta)}",
            *(_LENGTHS[len(row) - 1] + base64.b85encode(row, pad=True).decode() for row in rows),
            "\n",
        ]
    )


def _instructions(old: bytes, new: bytes, secrets: Collection[str]) -> Iterator[bytes]:
    """Copies of whatever the old file has too, and the rest as it is."""
    # By its stretches of ASCII, a secret is found whatever the file's encoding and line ends.
    parts = {part for secret in secrets for part in re.findall("[ -~]+", secret)}
    pieces = sorted((part.encode() for part in parts), key=len, reverse=True)
    copied_from, copied = 0, 0
    for line in new.splitlines(keepends=True):
        follows = old.startswith(line, copied_from + copied)
        if follows and copied + len(line) <= _MOST_COPIED:
            copied += len(line)
            continue
        yield from _copy(copied_from, copied)
        found = copied_from + copied if follows else old.find(line)
        copied_from, copied = (found, len(line)) if found >= 0 else (0, 0)
        if found < 0:
            yield from _spliced(line, old, pieces)
    yield from _copy(copied_from, copied)


def _spliced(text: bytes, old: bytes, secrets: list[bytes]) -> Iterator[bytes]:
    secret = next((each for each in secrets if each in text and each in old), None)
    if secret is None:
        for at in range(0, len(text), _MOST_INSERTED):
            part = text[at : at + _MOST_INSERTED]
            yield bytes([len(part)]) + part
        return
    for count, part in enumerate(text.split(secret)):
        yield from _copy(old.find(secret), len(secret) if count else 0)
        yield from _spliced(part, old, secrets)


def _copy(start: int, size: int) -> Iterator[bytes]:
    for at in range(0, size, _MOST_COPIED):
        length = min(_MOST_COPIED, size - at)
        # The flags say that four bytes of offset and two of length follow.
        yield b"\xbf" + (start + at).to_bytes(4, "little") + length.to_bytes(2, "little")


def _size(number: int) -> bytes:
    """Seven bits a byte, the lowest first."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _size(number >> 7)


def _blob_id(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()
