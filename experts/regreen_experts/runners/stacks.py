"""Finds the project's files and lines in what a tool prints: stack traces and compiler errors."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from regreen_experts.evidence.results import Frame
from regreen_experts.runners.mapping import PathMapping
from regreen_experts.symbols import SymbolIndex

_MOST_FRAMES = 40
_WIDEST = 1000
_JVM = re.compile(r"\bat (?:[\w.@-]*/)*([\w.$]+)\.[^.(]+\(([^():]+):(\d+)\)")
_FOREIGN = re.compile(r"(^|/)(node_modules|site-packages|\.cargo|rustc|pkg/mod)/")


class StackParser:
    def __init__(
        self, index: SymbolIndex, copy: Path | None = None, mapping: PathMapping | None = None
    ) -> None:
        """Without a `copy`, the text is from another machine, and paths count by their ends."""
        self._index = index
        roots = [root for root in (copy, index.sources.root) if root]
        seen = map(mapping.seen, roots) if mapping else ()
        self._roots = [f"{root}/" for root in (*map(Path.as_posix, roots), *seen)]
        self._is_local = copy is not None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._index.sources.files:
            files[posixpath.basename(file)].append(file)
        return dict(files)

    def ending_in(self, tail: str) -> list[str]:
        """The files whose path ends with this one, the shortest first."""
        named = self._by_name.get(posixpath.basename(tail), [])
        return sorted((file for file in named if f"/{file}".endswith(f"/{tail}")), key=len)

    def file(self, path: str, *folders: str) -> str | None:
        """The file that a tool means by a path, which may be relative to one of the folders."""
        if "file://" in path:
            path = re.sub(r"^/(?=\w:)", "", unquote(path.partition("file://")[2]))
        path = path.replace("\\", "/")
        named = self._by_name.get(posixpath.basename(path))
        if not named:
            return None
        own = [path.removeprefix(root) for root in self._roots if path.startswith(root)]
        tries = own or [posixpath.join(folder, path) for folder in (*folders, "")]
        if found := next((file for file in map(posixpath.normpath, tries) if file in named), None):
            return found
        if self._is_local or _FOREIGN.search(path):
            return None
        inside = max((file for file in named if path.endswith(f"/{file}")), key=len, default=None)
        return inside or next(iter(self.ending_in(path.removeprefix("./"))), None)

    def frame(self, file: str, line: int) -> Frame:
        symbol = self._index.outline(file).at(line)
        return Frame(file, line, symbol.short_name if symbol and symbol.kind == "function" else "")

    def frames(self, text: str, *folders: str) -> tuple[Frame, ...]:
        """The places in a text that names the innermost first, turned outermost first."""
        places = dict.fromkeys(filter(None, (self._place(line, folders) for line in _lines(text))))
        kept = list(places)
        del kept[_MOST_FRAMES // 2 : -_MOST_FRAMES // 2]
        return tuple(self.frame(*place) for place in reversed(kept))

    def _place(self, line: str, folders: tuple[str, ...]) -> tuple[str, int] | None:
        if found := _JVM.search(line):
            tail = "/".join([*found[1].split(".")[:-1], found[2]])
            files = self.ending_in(tail)
            near = [file for file in files if file.startswith(tuple(f"{f}/" for f in folders))]
            return ((near or files)[0], int(found[3])) if files else None
        for number in re.finditer(r"(?<=\w)(?:\?[\w=&.-]*)?:\[?(\d{1,9})", line):
            head = line[: number.start()]
            # A path may hold spaces and brackets, so each place where one can start is tried.
            starts = [0, *(gap.end() for gap in re.finditer(r"[\s(]", head))]
            if not _FOREIGN.search(head.replace("\\", "/")) or self._is_local:
                for start in starts:
                    if file := self.file(head[start:], *folders):
                        return file, int(number[1])
        return None


def _lines(text: str) -> Iterable[str]:
    return (line for line in text.splitlines() if len(line) < _WIDEST and ":" in line)
