"""A project in the client's terms: its URIs and its positions."""

from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from regreen.api import Codebase, Symbol


class Spellings:
    """A file has many URIs: `C:` or `c%3A`, through a symlink or not. Replies use the client's."""

    def __init__(self) -> None:
        self._paths: dict[str, Path | None] = {}
        self._uris: dict[Path, str] = {}

    def path(self, uri: str) -> Path | None:
        """The real path; None for what is no file, such as an untitled buffer or a diff's side."""
        if uri not in self._paths:
            spelled = to_fs_path(uri)
            self._paths[uri] = Path(spelled).resolve() if spelled else None
        return self._paths[uri]

    def learn(self, uri: str) -> Path | None:
        """Spell this file, and the files in the folders above it, as `uri` does."""
        self._paths.pop(uri, None)
        if (path := self.path(uri)) is None:
            return None
        self._uris[path] = uri = uri.rstrip("/")
        for folder in path.parents[:-1]:
            uri = uri.rpartition("/")[0]
            if folder in self._uris or self.path(uri) != folder:
                break
            self._uris[folder] = uri
        return path

    def uri(self, path: Path) -> str:
        if path in self._uris:
            return self._uris[path]
        for folder in path.parents:
            if folder in self._uris:
                return f"{self._uris[folder]}/{quote(path.relative_to(folder).as_posix())}"
        return path.as_uri()


class View:
    """A snapshot for any thread. Outside LSP's types, lines are from 1 and columns code points."""

    def __init__(self, codebase: Codebase, spellings: Spellings, codec: PositionCodec) -> None:
        self.codebase = codebase
        self.spellings = spellings
        self._codec = codec
        self._names: dict[str, list[str]] = {}
        self.hovers: dict[tuple[str, int, int], types.Hover | None] = {}
        """The answers so far, by file, line and character."""

    def uri(self, file: str) -> str:
        return self.spellings.uri(self.codebase.root / file)

    def names(self, file: str) -> list[str]:
        if file not in self._names:
            self._names[file] = [symbol.name for symbol in self.codebase.outline(file).symbols]
        return self._names[file]

    def position(self, file: str, line: int, column: int) -> types.Position:
        before = self._bom(file, line) + self.codebase.line(file, line)[:column]
        units = len(before) if before.isascii() else self._codec.client_num_units(before)
        return types.Position(line=max(line - 1, 0), character=units)

    def column(self, file: str, position: types.Position) -> int:
        bom = self._bom(file, position.line + 1)
        text = bom + self.codebase.line(file, position.line + 1) + "\n"
        if text.isascii():
            return min(position.character, len(text) - 1)
        start = types.Position(line=0, character=position.character)
        return max(self._codec.position_from_client_units([text], start).character - len(bom), 0)

    def word(self, file: str, line: int, column: int, word: str) -> types.Range:
        end = column + len(word)
        return types.Range(self.position(file, line, column), self.position(file, line, end))

    def name(self, symbol: Symbol) -> types.Range:
        return self.word(symbol.file, symbol.name_line, symbol.name_column, symbol.short_name)

    def code(self, file: str, line: int, end_line: int | None = None) -> types.Range:
        """Whole lines, without the white space around them."""
        first, last = self.codebase.line(file, line), self.codebase.line(file, end_line or line)
        start = self.position(file, line, len(first) - len(first.lstrip()) if first.strip() else 0)
        return types.Range(start, self.position(file, end_line or line, len(last.rstrip())))

    def selected(self, file: str, selection: types.Range) -> str:
        start, end = selection.start, selection.end
        lines = [self.codebase.line(file, at + 1) for at in range(start.line, end.line + 1)] or [""]
        lines[-1] = lines[-1][: self.column(file, end)]
        lines[0] = lines[0][self.column(file, start) :]
        return "\n".join(lines)

    def _bom(self, file: str, line: int) -> str:
        # Some editors keep a BOM in the buffer, and count it.
        return "\ufeff" if line == 1 and self.codebase.buffers.get(file, "")[:1] == "\ufeff" else ""
