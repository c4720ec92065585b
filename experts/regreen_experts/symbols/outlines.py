"""The outlines that have been parsed, shared by snapshots and, through a file, by processes."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import DecodeError, Raw, Struct, msgpack

from regreen_experts.symbols.languages import Language, syntax_files
from regreen_experts.symbols.outline import Outline, outline_of
from regreen_experts.symbols.shifting import keep_for_shifting, shifted

_WORTH_KEEPING = 30
"""Fewer files than this are parsed again sooner than anyone notices."""

_Entries = dict[str, tuple[bytes, Raw]]
"""By file, the digest of its text and its outline, which is decoded when it is asked for."""


class _Stored(Struct, frozen=True):
    format: int
    parser: bytes
    entries: _Entries


_ENCODER = msgpack.Encoder(enc_hook=lambda lines: (lines.start, lines.stop))
_DECODER = msgpack.Decoder(Outline, dec_hook=lambda _, ends: range(*ends))


class Outlines:
    """The file at `path` is a cache: any trouble with it only means more parsing."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._known: dict[str, tuple[bytes, Outline]] = {}
        self._unsaved: set[str] = set()
        self._read: tuple[tuple[int, int], _Entries] = (0, 0), {}

    def get(self, language: Language, file: str, text: str) -> Outline:
        digest = _digest(text.encode())
        known = self._known.get(file)
        if known is None or known[0] != digest:
            if outline := self._decoded(file, digest):
                keep_for_shifting(file, text, outline)
            else:
                if not (outline := shifted(language, file, text)):
                    keep_for_shifting(file, text, outline := outline_of(language, file, text))
                self._unsaved.add(file)
            known = self._known[file] = digest, outline
        return known[1]

    def keep(self, files: Iterable[str]) -> None:
        """Store what is known of these files, which are all that the project has."""
        if self.path is None or len(self._unsaved) < _WORTH_KEEPING:
            return
        from regreen_memory.atomic import write_all

        unsaved, self._unsaved, stored = self._unsaved, set(), self._stored()
        entries: _Entries = {}
        for file in files:
            if file in unsaved and (known := self._known.get(file)):
                entries[file] = known[0], Raw(_ENCODER.encode(known[1]))
            elif file in stored:
                entries[file] = stored[file]
        with suppress(OSError):
            write_all({self.path: _ENCODER.encode(_Stored(1, _parser(), entries))}, durable=False)

    def _decoded(self, file: str, digest: bytes) -> Outline | None:
        entry = self._read[1].get(file)
        if entry is None or entry[0] != digest:
            entry = self._stored().get(file)
        with suppress(DecodeError, ValueError):
            return _DECODER.decode(entry[1]) if entry and entry[0] == digest else None
        return None

    def _stored(self) -> _Entries:
        with suppress(OSError, DecodeError, ValueError):
            status = self.path.stat() if self.path else None
            stamp = (status.st_mtime_ns, status.st_size) if status else (0, 0)
            if self.path and stamp != self._read[0]:
                self._read = stamp, {}
                stored = msgpack.decode(self.path.read_bytes(), type=_Stored)
                if (stored.format, stored.parser) == (1, _parser()):
                    self._read = stamp, stored.entries
        return self._read[1]


@cache
def _parser() -> bytes:
    """A server may run from a clone, where the queries change and the version does not."""
    here = Path(__file__).parent
    code = [here / f"{name}.py" for name in ("outline", "imports", "languages")]
    code += (own.with_suffix(end) for own in syntax_files().values() for end in (".py", ".scm"))
    return _digest(b"".join(path.read_bytes() for path in code))


def _digest(data: bytes) -> bytes:
    return hashlib.sha1(data, usedforsecurity=False).digest()
