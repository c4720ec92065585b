"""A note's file: YAML front matter, a title and a body."""

import re
from contextlib import suppress
from typing import Any

import msgspec
import yaml

from regreen_memory.notes.errors import Malformed
from regreen_memory.notes.fields import FORMAT, keyed, note_of, word
from regreen_memory.notes.note import Note

_FILE = re.compile(r"(\s*---[ \t]*\n)(.*?)^((?:---|\.\.\.)[ \t]*$\n?)(.*)", re.S | re.M)
_TITLE = re.compile(r"\s*#[^\S\n]+(.+)\n?")
_CONFLICT = re.compile(r"^<{7} ", re.M)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_MAX_DEPTH = 20
_ELSEWHERE = ("title", "body", "shared", "path")
_DEFAULTS = msgspec.to_builtins(Note(kind="case", title="")) | {"kind": None}


def parse(text: str, default_id: str) -> Note:
    """`text` has LF line ends and no BOM."""
    if "\n=======\n" in text and (conflict := _CONFLICT.search(text)):
        raise Malformed(
            "A merge conflict is unresolved.", text.count("\n", 0, conflict.start()) + 1
        )
    parts = _FILE.match(text)
    if not parts:
        raise Malformed("A note starts with front matter between two `---` lines.")
    opening, front, _, body = parts.groups()
    above = opening.count("\n")
    fields = keyed({"id": default_id}) | _load(front, above)
    if heading := _TITLE.match(body):
        fields["title"], body = heading[1], body[heading.end() :]
    return note_of(fields | {"body": body}, lambda key: above + 1 + _spans(front).get(key, (0,))[0])


def render(note: Note) -> str:
    front = "".join(_dump(key, value) for key, value in _front(note).items())
    return f"---\nformat: {FORMAT}\n{front}---\n{_prose(note)}"


def revise(text: str, old: Note, new: Note) -> str:
    """`text` with only what differs replaced, so that its author's comments and fields stay."""
    parts = _FILE.match(text)
    with suppress(Malformed):
        revised = _spliced(parts.groups(), old, new) if parts else ""
        if _front(parse(revised, old.id)) == _front(new):
            return revised
    # Some YAML, such as a mapping in braces, has no line of its own for each field.
    return render(new)


def _spliced(parts: tuple[str, ...], old: Note, new: Note) -> str:
    opening, front, closing, prose = parts
    before, after = _front(old), _front(new)
    lines, spans = re.findall(r".*\n", front), _spans(front)
    for key in before | after:
        if before.get(key) != after.get(key):
            start, end = spans.get(key, (len(lines), len(lines) + 1))
            written = _dump(key, after[key]) if key in after else ""
            lines[start:end] = [written, *[""] * (end - start - 1)]
    if (old.title, old.body) != (new.title, new.body):
        closing, prose = "---\n", _prose(new)
    return opening + "".join(lines) + closing + prose


def _prose(note: Note) -> str:
    return f"\n# {note.title}\n\n{note.body}".rstrip() + "\n"


def _front(note: Note) -> dict[str, Any]:
    return {
        key: value
        for key, value in msgspec.to_builtins(note).items()
        if key not in _ELSEWHERE and value != _DEFAULTS[key]
    }


def _dump(key: str, value: object) -> str:
    if key in ("created", "updated", "confirmed"):
        return f"{key}: {value}\n"
    # Through JSON, tuples become the lists that the safe dumper knows.
    plain = msgspec.json.decode(msgspec.json.encode({key: value}))
    flow = None if key in ("tags", "links") else False
    return yaml.dump(
        plain, Dumper=_DUMPER, default_flow_style=flow, sort_keys=False, allow_unicode=True
    )


def _load(front: str, above: int) -> dict[str, Any]:
    """Every scalar comes back as text, so an id such as `0012e345` stays what it is."""
    try:
        if sum(map(front.count, "[{-?:")) > 10 * _MAX_DEPTH or "*" in front:
            _check_shape(front, above)
        return keyed(yaml.load(front, _LOADER) or {})
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        if "block" in (getattr(error, "context", None) or ""):
            mark = getattr(error, "problem_mark", mark)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        line = above + 1 + (mark.line if mark else 0)
        raise Malformed(f"The front matter is not YAML: {problem}.", line) from None
    except ValueError as error:
        raise Malformed(f"Front matter: {error}.", above + 1) from None


def _check_shape(front: str, above: int) -> None:
    """Deep nesting overflows the C parser's stack, and aliases can blow up in size."""
    depth = 0
    for event in yaml.parse(front, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            message = f"Front matter can't have aliases, or nest over {_MAX_DEPTH} deep."
            raise Malformed(message, above + 1 + getattr(event.start_mark, "line", 0))


def _spans(front: str) -> dict[str, tuple[int, int]]:
    """The lines of each field, from 0, without the comments and blank lines that follow it."""
    root = yaml.compose(front, _LOADER)
    lines = front.split("\n")
    keys = [key for key, _ in root.value] if root else []
    starts = [key.start_mark.line for key in keys] + [len(lines)]
    spans = {}
    for key, start, end in zip(keys, starts, starts[1:], strict=False):
        while end > start + 1 and lines[end - 1].strip()[:1] in ("", "#"):
            end -= 1
        spans[word(key.value)] = (start, end)
    return spans
