"""An expected text or JSON value that a test reads from a file beside the tests."""

import json
from contextlib import suppress
from itertools import product

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import line_end
from regreen_experts.evidence.comparison import Datum
from regreen_experts.symbols import SymbolIndex, language_of
from regreen_experts.vcs.difference import belongs_to_tests

_SHORTEST = 8
_MOST_FILES = 5000


def in_data_file(index: SymbolIndex, expected: Datum, actual: Datum) -> list[Edit]:
    """Only if the text stands in one place, on lines of its own, or as an input and then again."""
    files = [f for f in index.sources.files if not language_of(f) and belongs_to_tests(f)]
    if expected.kind in ("list", "mapping") and expected.items:
        with suppress(ValueError):
            return _in_json(index, files[:_MOST_FILES], _plain(expected), _plain(actual))
    old, text = _text(expected), _text(actual)
    if not actual.is_string or len(old.strip()) < _SHORTEST:
        return []
    found = []
    for file in files[:_MOST_FILES]:
        content = index.read(file)
        end = line_end(content)
        wanted = old.replace("\n", end)
        at = content.find(wanted)
        while at >= 0:
            after = content[at + len(wanted) :]
            if content[at - 1 : at] in ("", "\n") and (old.endswith("\n") or after[:1] in "\r\n"):
                start = len(content[:at].encode())
                found.append(
                    Edit(file, start, start + len(wanted.encode()), text.replace("\n", end))
                )
            at = content.find(wanted, at + len(wanted))
    is_pair = (
        len(found) == 2 and found[0].file == found[1].file and found[1].start - found[0].end < 20
    )
    return found[-1:] if len(found) == 1 or is_pair else []


def _in_json(index: SymbolIndex, files: list[str], old: object, new: object) -> list[Edit]:
    """Only if one file holds the value, in a layout that can be written again."""
    found = []
    for file in (file for file in files if file.endswith(".json")):
        with suppress(ValueError):
            found += [file] * (json.loads(index.read(file)) == old)
    if len(found) != 1:
        return []
    content = index.read(found[0])
    written = content.rstrip()
    for indent, is_sorted, is_ascii in product((2, 4, "\t", 1, None), (False, True), (False, True)):
        was, now = (
            json.dumps(own, indent=indent, sort_keys=is_sorted, ensure_ascii=is_ascii)
            for own in (old, new)
        )
        if was == written.replace("\r\n", "\n"):
            return [Edit(found[0], 0, len(written.encode()), now.replace("\n", line_end(content)))]
    return []


def _plain(value: Datum) -> object:
    """Raises ValueError for what JSON can't hold."""
    if value.kind == "mapping" and all(key.kind == "text" for key in value.keys):
        return {key.text: _plain(own) for key, own in zip(value.keys, value.items, strict=True)}
    if value.kind == "list":
        return list(map(_plain, value.items))
    if value.kind in ("number", "constant"):
        return json.loads(value.text.lower().replace("none", "null"))
    if value.kind != "text":
        raise ValueError(value.kind)
    return value.text


def _text(value: Datum) -> str:
    if value.kind == "bytes":
        return value.text.encode("latin-1").decode(errors="replace")
    return value.text if value.kind == "text" else ""
