"""A note's fields as people spell them, turned into the record."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, get_args

from regreen_memory.notes.errors import Malformed
from regreen_memory.notes.note import (
    Anchor,
    Kind,
    Layer,
    Note,
    Relation,
    Severity,
    Status,
    is_inside,
)

FORMAT = 1
_YES, _NO = ("true", "yes", "y", "on", "1", "correct"), ("false", "no", "n", "off", "0", "wrong")


def word(value: object) -> str:
    """A key or a choice, whatever its letter case and its separators."""
    return re.sub(r"[\s_-]+", "_", str(value).strip().lower())


def keyed(value: object) -> dict[str, Any]:
    """A mapping by `word`, without the keys that have no value."""
    if not isinstance(value, Mapping):
        raise ValueError("expected `key: value` pairs")
    return {word(key): item for key, item in value.items() if item not in (None, "", "null", "~")}


def text(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("expected text")
    return str(value).strip()


def texts(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else re.split("[,，]", text(value))
    return tuple(dict.fromkeys(filter(None, map(text, items))))


def choice(choices: Any, value: object) -> Any:
    if (found := word(text(value))) not in get_args(choices):
        raise ValueError(f"{value!r} is not one of {', '.join(get_args(choices))}")
    return found


def flag(value: object) -> bool:
    if (found := word(text(value))) not in _YES + _NO:
        raise ValueError(f"{value!r} is neither true nor false")
    return found in _YES


def number(value: object) -> float:
    spelled = text(value).replace(",", ".")
    try:
        return float(spelled.removesuffix("%")) / (100 if spelled.endswith("%") else 1)
    except ValueError:
        raise ValueError(f"{value!r} is not a number") from None


def moment(value: object) -> datetime:
    """A date in any spelling that has one meaning. With no zone it is in UTC."""
    spelled = text(value)
    try:
        try:
            found = datetime.fromisoformat(spelled)
        except ValueError:
            found = _spelled_moment(re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", spelled))
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError(f"{spelled!r} is out of range") from None


def _spelled_moment(spelled: str) -> datetime:
    from dateutil import parser

    # Two defaults show a missing part, and two orders an ambiguous one. Dots mean day first.
    dotted, year_first = re.match(r"\d\d?\.\d\d?\.\d{4}", spelled), re.match(r"\d{4}", spelled)
    orders = (False, False) if year_first else (True, bool(dotted))
    try:
        one, other = (
            parser.parse(spelled, default=default, dayfirst=order)
            for default, order in zip(
                (datetime(2000, 1, 1), datetime(2004, 3, 3)), orders, strict=True
            )
        )
    except ValueError:
        raise ValueError(f"{spelled!r} is not a date; write it as YYYY-MM-DD") from None
    if one != other:
        raise ValueError(f"{spelled!r} can mean more than one day; write it as YYYY-MM-DD")
    return one


def identifier(value: object) -> str:
    """An id ends up in a file's name, and some file systems ignore letter case."""
    if not re.fullmatch(r"\w[\w.-]{0,119}", found := text(value).lower()):
        raise ValueError(f"{value!r} is no id: use letters, digits, `-` and `_`")
    return found


def _confidence(value: object) -> float:
    if not 0 <= (found := number(value)) <= 1:
        raise ValueError(f"{value!r} is not between 0 and 1")
    return found


def _environment(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise ValueError("expected `key: value` pairs")
    return {text(key): text(item) for key, item in value.items()}


def _links(value: object) -> dict[Relation, tuple[str, ...]]:
    return {
        choice(Relation, relation): tuple(map(identifier, texts(ids)))
        for relation, ids in keyed(value).items()
    }


def _anchor(value: object) -> Anchor:
    if isinstance(value, str):
        value = dict(zip(("file", "symbol"), value.split("::", 1), strict=False))
    parts = keyed(value)
    file, symbol, fingerprint = (text(parts.get(key, "")) for key in Anchor.__struct_fields__)
    if not is_inside(file):
        raise ValueError(f"{file!r} is not a path from the project's root")
    file = file.replace("\\", "/").removeprefix("./")
    return Anchor(file, symbol.replace("::", "."), fingerprint.lower())


def _anchors(value: object) -> tuple[Anchor, ...]:
    return tuple(map(_anchor, value if isinstance(value, list | tuple) else [value]))


def readable_format(value: object) -> None:
    if number(value) != FORMAT:
        raise ValueError(f"this Regreen reads format {FORMAT}, not {value}; upgrade it")


_READERS: dict[str, Callable[[object], object]] = {
    "format": readable_format,
    "id": identifier,
    "kind": lambda value: choice(Kind, value),
    "title": lambda value: " ".join(text(value).split()),
    "body": lambda value: re.sub(r"\r\n?", "\n", text(value)),
    "layer": lambda value: choice(Layer, value),
    "expert": text,
    "status": lambda value: choice(Status, value),
    "severity": lambda value: choice(Severity, value),
    "confidence": _confidence,
    "tags": texts,
    "environment": _environment,
    "source": text,
    "created": moment,
    "updated": moment,
    "verified": flag,
    "confirmed": moment,
    "links": _links,
    "anchors": _anchors,
    "shared": flag,
}


def note_of(fields: Mapping[str, object], line_of: Callable[[str], int] = lambda key: 1) -> Note:
    """The note that `keyed` fields describe. Unknown ones are ignored."""
    values: dict[str, Any] = {}
    for key, read in _READERS.items():
        if key in fields:
            try:
                values[key] = read(fields[key])
            except ValueError as error:
                raise Malformed(f"{key}: {error}.", line_of(key)) from None
    values.pop("format", None)
    if "kind" not in values:
        raise Malformed(f"A note needs a `kind`: one of {', '.join(get_args(Kind))}.")
    if not values.get("title"):
        raise Malformed("A note needs a title: a `# heading` below its front matter, or a `title`.")
    return Note(**values)
