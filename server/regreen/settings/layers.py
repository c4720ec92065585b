"""The places that settings come from, strongest first."""

import os
from collections.abc import Iterator, Mapping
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
_OF_A_PACKAGE = ("python", "pytest_args", "runner", "test_args", "env_file", "env", "fork")
"""Set in a member's folder, or in an editor that was opened there, these hold for it alone."""
_OF_A_PROJECT = ("test_command", "junit_xml", "test_prefix", "path_mapping")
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
    member: str = ""
    """The folder of the one package that it is for."""
    home: str = ""
    """The folder of the package whose file sets it. Its approval is kept for that folder."""


class Members(Struct, frozen=True):
    own: str = ""
    """The folder of the package that the user works in."""
    folders: tuple[str, ...] = ()
    """Those that may have a file of settings."""
    editors: Mapping[str, Mapping[str, object]] = {}
    """The editor's settings for each package that it was opened on; the root's folder is empty."""


def choices(
    root: Path, flags: Mapping[str, object], editor: Mapping[str, object], members: Members
) -> list[Choice]:
    found: list[Choice] = []
    for name, value in flags.items():
        found += _chosen(0, f"--{name.replace('_', '-')}", {name: value}, Path())
    for key in (key for key in KEYS if key.variable):
        found += _chosen(1, key.variable, {key.name: os.environ.get(key.variable)}, Path())
    for home, section in members.editors.items():
        own = _of_editor(root / home, section, [root / home]) if home else ()
        found += (replace(c, member=home, home=home) for c in own if c.key.name in _OF_A_PACKAGE)
    is_whole = "" in members.editors or not members.editors
    common = _of_editor(root, editor, [root / home for home in ("", *members.editors)])
    found += (choice for choice in common if is_whole or choice.key.name not in _OF_A_PACKAGE)
    for home in members.folders:
        typed = _read(root / home / ".regreen", root)
        for choice in _chosen(4, f"{home}/.regreen/config.yaml", typed, root / home, project=True):
            is_its_own = choice.key.name in (*_OF_A_PACKAGE, *_OF_A_PROJECT)
            if is_its_own or home == members.own:
                found.append(replace(choice, member=home * is_its_own, home=home))
    found += _chosen(4, ".regreen/config.yaml", _read(root / ".regreen", root), root, project=True)
    found += _chosen(5, str(config_folder() / "config.yaml"), _read(config_folder()), root)
    found.sort(key=attrgetter("rank"))
    return [replace(choice, raises_limit=_raises_limit(choice, found)) for choice in found]


def _chosen(
    rank: int, origin: str, typed: Mapping[str, object], base: Path, *, project: bool = False
) -> list[Choice]:
    try:
        values = respell(_flat(typed), _BY_NAME).items()
        keyed = ((_BY_NAME[name], value) for name, value in values)
        return [Choice(key, _value(key, own, base), origin, project, rank) for key, own in keyed]
    except Misfit as error:
        raise RegreenError(f"{origin}: {error}") from None


def _of_editor(base: Path, editor: Mapping[str, object], opened: list[Path]) -> Iterator[Choice]:
    own, kept = _split_editor(opened, editor)
    yield from _chosen(2, "the editor's project settings", kept, base, project=True)
    yield from _chosen(3, "the editor's settings", own, base)
    if isinstance(defaults := editor.get("defaults"), Mapping):
        # These say which of the project's files its tests use, which needs no approval.
        known = {key: defaults.get(key) for key in ("runner", "envFile", "env")}
        yield from _chosen(6, "another extension's defaults", known, base)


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
    opened: list[Path], editor: Mapping[str, object]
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
    files = ((top, file) for top in opened for own in _EDITOR_FILES for file in top.glob(own))
    if ours(editor) and any(_may_mention_regreen(top, file) for top, file in files):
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
