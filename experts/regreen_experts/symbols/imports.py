"""Turns what a query captured of an import into `Import` records."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct


class Import(Struct, frozen=True):
    module: str
    name: str
    """Empty when the module itself is imported, and `*` for all that it holds."""
    alias: str
    line: int

    @property
    def bound(self) -> str:
        """The name that it defines."""
        return self.alias or self.name or self.module.partition(".")[0]


def named_import(words: Mapping[str, str], line: int) -> Iterator[Import]:
    """From a `@module`, and perhaps a `@name` with an `@alias`, or its `@default` export's name."""
    name = "default" if "default" in words else words.get("name", "")
    alias = words.get("default") or words.get("alias", "")
    yield Import(words["module"].strip("\"'`"), name, alias, line)


def path_imports(separator: str, words: Mapping[str, str], line: int) -> Iterator[Import]:
    """From a `@path` such as `a::{b, c as d}` or `import static a.b.*;`."""
    text = re.sub(r"(?s)//[^\n]*|/\*.*?\*/|^import\s+(static\s)?", "", words["path"])
    opened: list[list[str]] = [[]]
    path: list[str] = []
    for word in [*re.findall(r"[\w$]+|[{},*]", text), ","]:
        if word == "{":
            opened.append(opened[-1] + path)
        elif word not in ",}":
            path.append(word)
            continue
        elif path:
            alias = path[-1] if path[-2:-1] == ["as"] else ""
            whole = opened[-1] + (path[:-2] if alias else path)
            *module, name = whole[:-1] if whole[1:] and whole[-1] == "self" else whole or [""]
            yield Import(separator.join(module), name, alias, line)
        path = []
        if word == "}" and opened[1:]:
            opened.pop()
