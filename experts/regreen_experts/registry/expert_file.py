"""From an `expert.yaml` or a `SKILL.md`, which a stranger may have written, to an expert."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import msgspec

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.words import listed
from regreen_experts.core.yaml_file import decoded, mapping_in
from regreen_experts.registry.expert import Evidence, Expert, Lifecycle, Pipeline, Step

MAX_BYTES = 100_000
FILE_NAMES = ("expert.yaml", "expert.yml", "SKILL.md")
"""What an expert's folder or package calls its file."""

_FRONT_MATTER = re.compile(r"\A(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", re.S | re.M)
_NAME = re.compile(r"\w(?:[\w .+-]{0,62}[\w+])?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)
_LISTS = ("trigger_keywords", "pipeline", "tool_whitelist", *Evidence.__struct_fields__)
_CHOICES = {
    "pipeline": get_args(Step),
    "task": (*get_args(Pipeline), "any"),
    "lifecycle": get_args(Lifecycle),
}
_FIELDS = [name for name in Expert.__struct_fields__ if name not in ("origin", "path")]


def read_expert(path: Path) -> Expert:
    try:
        with path.open("rb") as file:
            return expert_in(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise RegreenError(f"Can't read {path}: {error.strerror}.") from error


def expert_in(data: bytes, file: str) -> Expert:
    if len(data) > MAX_BYTES:
        raise RegreenError(f"{file} is over {MAX_BYTES:,} bytes, too long for an expert.")
    text = decoded(data, file).replace("\r\n", "\n")
    fields = _skill(text, file) if file.lower().endswith(".md") else _tidy(mapping_in(text, file))
    try:
        for key, choices in _CHOICES.items():
            if key in fields:
                fields[key] = _chosen(key, fields[key], choices)
        expert = msgspec.convert(fields, Expert, strict=False)
        check_name("name", expert.name)
        check_name("version", expert.version)
    except (msgspec.ValidationError, RegreenError) as error:
        problem = str(error).replace("Object missing required field", "It lacks").replace("$.", "")
        raise RegreenError(f"{file}: {problem.rstrip('.')}.") from None
    return expert


def check_name(field: str, value: str) -> None:
    """A name and a version become parts of a path, on any system."""
    if not _NAME.fullmatch(value) or _DEVICE.fullmatch(value):
        raise RegreenError(
            f"The {field} {value[:80]!r} can't name a file. Use at most 64 letters, digits, dots"
            " and hyphens."
        )


def _skill(text: str, file: str) -> dict[str, object]:
    if not (parts := _FRONT_MATTER.match(text)):
        raise RegreenError(f"{file} must start with its fields between two `---` lines.")
    fields = _tidy({**mapping_in(parts[1], file), "system_prompt": parts[2]})
    return {"version": "1.0.0", "type": "skill"} | fields


def _tidy(typed: Mapping[str, object], known: list[str] = _FIELDS) -> dict[str, object]:
    """The fields that we know and that have a value, however their keys were spelled."""
    names = {name.replace("_", ""): name for name in known}
    fields: dict[str, object] = {}
    for key, value in typed.items():
        name = names.get(re.sub(r"[-_\s]", "", str(key)).lower())
        value = value.strip() if isinstance(value, str) else value
        if name is None or value in ("", "~", "null"):
            continue
        if name == "evidence" and isinstance(value, dict):
            value = _tidy(value, list(Evidence.__struct_fields__))
        elif name in _LISTS and isinstance(value, str | list):
            items = re.split("[,，、]", value) if isinstance(value, str) else value
            value = [each.strip() if isinstance(each, str) else each for each in items]
            value = [each for each in value if each]
        fields[name] = value
    return fields


def _chosen(key: str, value: object, choices: tuple[str, ...]) -> object:
    if isinstance(value, list) and key in _LISTS:
        return [_chosen(key, each if isinstance(each, str) else None, choices) for each in value]
    if not isinstance(value, str) or value.lower() not in choices:
        found = f", not {value[:40]!r}" if isinstance(value, str) else ""
        raise RegreenError(f"`{key}` takes {listed(choices, len(choices))}{found}.")
    return value.lower()
