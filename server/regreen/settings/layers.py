"""The places that settings come from, strongest first."""

import os
from collections.abc import Mapping
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, inspect
from msgspec.structs import replace

from regreen.folders import config_folder
from regreen.settings.keys import KEYS, Key, Settings
from regreen.settings.shapes import Misfit, fit, fold, is_unset, misfit, nearest, respell
from regreen_experts.core.cloned import read_cloned
from regreen_experts.core.errors import RegreenError

_SHORT_BUDGET, _LEAST_LOOP_SECONDS = 60.0, 10.0
_BY_NAME = {key.name: key for key in KEYS}
_SECTIONS = {key.name.partition(".")[0] for key in KEYS if "." in key.name}
_EDITOR_FILES = (
    *(".vscode/settings.json", "*.code-workspace", ".zed/settings.json", "*.sublime-project"),
    *(".helix/languages.toml", ".vim/coc-settings.json", ".neoconf.json"),
)


class Choice(Struct, frozen=True):
    """A value that one place gives a key."""

    key: Key
    value: object
    origin: str
    from_project: bool
    rank: int
    """The place's position in the order; 0 is the strongest."""
    raises_limit: bool = False
    """Whether a project allows more with it than the user's own settings, or the defaults, do."""


def choices(root: Path, flags: Mapping[str, object], editor: Mapping[str, object]) -> list[Choice]:
    found: list[Choice] = []

    def add(
        rank: int, origin: str, typed: Mapping[str, object], base: Path, project: bool = False
    ) -> None:
        try:
            for name, value in respell(_flat(typed), _BY_NAME).items():
                key = _BY_NAME[name]
                found.append(Choice(key, _value(key, value, base), origin, project, rank))
        except Misfit as error:
            raise RegreenError(f"{origin}: {error}") from None

    for name, value in flags.items():
        add(0, f"--{name.replace('_', '-')}", {name: value}, Path())
    for key in KEYS:
        if key.variable:
            add(1, key.variable, {key.name: os.environ.get(key.variable)}, Path())
    own, kept = _split_editor(root, editor)
    add(2, "the editor's project settings", kept, root, project=True)
    add(3, "the editor's settings", own, root)
    add(4, ".regreen/config.yaml", _read(root / ".regreen", root), root, project=True)
    add(5, str(config_folder() / "config.yaml"), _read(config_folder()), root)
    if isinstance(defaults := editor.get("defaults"), Mapping):
        # These say which of the project's files its tests use, which needs no approval.
        known = {key: defaults.get(key) for key in ("runner", "envFile")}
        add(6, "the Python extension's defaults", known, root)
    return [replace(choice, raises_limit=_raises_limit(choice, found)) for choice in found]


def _raises_limit(choice: Choice, found: list[Choice]) -> bool:
    key = choice.key
    if not (choice.from_project and key.is_limit):
        return False

    def amount(value: Any) -> float:
        return float(value if value or isinstance(value, bool) else "inf")

    own = (each.value for each in found if each.key is key and not each.from_project)
    usual = None if key.is_need else attrgetter(key.field)(Settings())
    return amount(choice.value) > amount(next(own, usual))


def settings_of(fields: Mapping[str, object]) -> Settings:
    tree: dict[str, Any] = {}
    for field, value in fields.items():
        *parents, name = field.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = value
    settings = msgspec.convert(tree, Settings)
    if (
        (budget := settings.budget)
        and budget < _SHORT_BUDGET
        and "runner.test_timeout" not in fields
    ):
        # A test that hangs must leave some of a short budget for the repair.
        seconds = max(_LEAST_LOOP_SECONDS, budget / 3)
        return replace(settings, runner=replace(settings.runner, loop_timeout=seconds))
    return settings


def _flat(typed: Mapping[str, object]) -> dict[str, object]:
    """The same entries, with those of a section as `section.key`."""
    flat = {}
    for name, value in typed.items():
        if fold(name) == "models" and not isinstance(value, Mapping):
            name, value = "models", {"default": value}
        if fold(name) not in _SECTIONS or is_unset(value):
            entries = {} if fold(name) in _SECTIONS else {name: value}
        elif isinstance(value, Mapping):
            entries = {f"{name}.{inner}": item for inner, item in value.items()}
        else:
            raise misfit(name, "a mapping of keys to values", value)
        for key, item in entries.items():
            key = "model" if fold(key) == "modelsdefault" else key
            if key in flat:
                raise Misfit(f"`{key}` is set twice.")
            flat[key] = item
    return flat


def _value(key: Key, typed: object, base: Path) -> object:
    try:
        value = key.read(typed)
    except ValueError as error:
        raise misfit(key.name, str(error), typed) from None
    value = fit(value, _shape(key.field) if key.field else inspect.StrType(), key.name)
    try:
        settings_of({key.field: value})
    except msgspec.ValidationError as error:
        raise Misfit(f"`{key.name}`: {str(error).partition(' - at `$')[0].rstrip('.')}.") from None
    if key.is_path and isinstance(value, str):
        # A bare name may be a program on PATH. A link stays a link: that is what makes a venv.
        path = os.path.expanduser(value.strip().replace("${workspaceFolder}", str(base)))
        is_name = not os.path.dirname(path) and not os.path.exists(base / path)
        return path if is_name else os.path.abspath(base / path)
    return value


@cache
def _shape(field: str) -> inspect.Type:
    shape: Any = inspect.type_info(Settings)
    for name in field.split("."):
        shape = next(field.type for field in shape.fields if field.name == name)
    return shape  # type: ignore[no-any-return]


def _split_editor(
    root: Path, editor: Mapping[str, object]
) -> tuple[Mapping[str, object], Mapping[str, object]]:
    """The user's own editor settings, and those that the repository holds."""

    def ours(section: object) -> dict[str, object]:
        # A client's section also holds options of its own, such as the server's path.
        entries = section.items() if isinstance(section, Mapping) else ()
        return {
            key: value for key, value in entries if nearest(key, _BY_NAME.keys() | _SECTIONS, 0.85)
        }

    if "repository" in editor:
        return ours(editor), ours(editor["repository"])
    # This client merges the two, so any of its values may be the repository's.
    files = (file for pattern in _EDITOR_FILES for file in root.glob(pattern))
    if ours(editor) and any(_may_mention_regreen(root, file) for file in files):
        return {}, ours(editor)
    return ours(editor), {}


def _may_mention_regreen(root: Path, file: Path) -> bool:
    try:
        data = read_cloned(root, file, 1_000_000).lower()
    except RegreenError:
        return True
    return b"regreen" in data or b"\\u00" in data


def _read(folder: Path, within: Path | None = None) -> Mapping[str, object]:
    file = folder / "config.yaml"
    if not os.path.exists(file):
        if os.path.exists(misnamed := folder / "config.yml"):
            raise RegreenError(f"{misnamed} is not read. Rename it to config.yaml.")
        return {}
    from regreen_experts.core.yaml_file import read_mapping

    return read_mapping(file, within)
