"""The settings that users can name, and the record that they fill."""

import os
import re
import shlex
from collections.abc import Callable

from msgspec import Struct, convert

from regreen.settings.shapes import fold
from regreen_experts.learning.settings import LearnSettings
from regreen_experts.models import ModelSettings
from regreen_experts.models.web.settings import WebSettings
from regreen_experts.runners.session import RunnerSettings
from regreen_memory.settings import MemorySettings


class Settings(Struct, frozen=True):
    runner: RunnerSettings = RunnerSettings()
    models: ModelSettings = ModelSettings()
    memory: MemorySettings = MemorySettings()
    web: WebSettings = WebSettings()
    learn: LearnSettings = LearnSettings()
    budget: float | None = None
    """Seconds for a repair. None lets the pipeline choose."""
    test_on_save: bool | None = None
    """None leaves it to the user's answer in the editor."""


class Key(Struct, frozen=True):
    name: str
    """With a dot, it can also be typed as a key inside a section."""
    field: str
    """Where in `Settings` the value goes, with dots. Empty for text that is applied by hand."""
    variable: str = ""
    guarded: Callable[[object], bool] = lambda value: False
    """Whether this value, if a project's own files name it, needs the user's approval."""
    is_limit: bool = False
    """Whether a project needs approval to allow more than the user does. `true` is more."""
    is_need: bool = False
    """For a limit that the project's tests may need higher: only the user's own value holds it."""
    is_path: bool = False
    read: Callable[[object], object] = lambda value: value
    """Turns a shorthand into the field's shape. Raises ValueError with what it expected."""


def _seconds(value: object) -> float:
    found = re.fullmatch(
        r"(\d*\.?\d+)\s*(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:ours?)?)?",
        str(value).strip().lower(),
    )
    if not found or not float(found[1]):
        raise ValueError("a time above zero, such as 90, 90s or 5m")
    return float(found[1]) * (3600 if found[4] else 60 if found[3] else 1)


def _at_least(least: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        if not str(value).strip().isdecimal() or int(str(value)) < least:
            raise ValueError(f"a whole number, {least} or more")
        return int(str(value))

    return read


def _words(value: object) -> object:
    """A command line, typed as one string or as a list."""
    if not isinstance(value, str):
        return value
    try:
        return shlex.split(value.replace("\\", "\\\\") if os.name == "nt" else value)
    except ValueError:
        raise ValueError("a command line whose quotes are closed") from None


def _chain(value: object) -> object:
    if isinstance(value, list):
        return [_chain(entry) for entry in value]
    if isinstance(value, dict):
        return {key: _words(v) if fold(key) == "command" else v for key, v in value.items()}
    return value


def _reaches_out(chain: object) -> bool:
    return bool(convert({"default": chain}, ModelSettings).to_approve())


def _is_not_built_in(embedder: object) -> bool:
    return str(embedder).strip().lower() not in ("local", "none")


def _addresses(value: object) -> object:
    addresses = [str(each).strip() for each in (value if isinstance(value, list) else [value])]
    if not all(re.fullmatch(r"/.+|[^\s/,]+:(\d{1,5}|\*)", each) for each in addresses):
        raise ValueError("a list of `host:port`, `host:*` or the paths of sockets")
    return addresses


def _is_weaker(layer: object) -> bool:
    return layer != "auto"


def _off(value: object) -> object:
    return "off" if fold(value) in ("false", "no", "none") else value


KEYS = (
    Key("python", "runner.python", "REGREEN_PYTHON", guarded=bool, is_path=True),
    Key("pytest_args", "runner.arguments", guarded=bool, read=_words),
    Key("runner", "runner.kind"),
    Key("test_args", "runner.test_arguments", guarded=bool, read=_words),
    Key("test_command", "runner.command", guarded=bool, read=_words),
    Key("junit_xml", "runner.junit_xml"),
    Key("env_file", "runner.env_file", guarded=bool),
    Key("env", "runner.variables", guarded=bool),
    Key("test_prefix", "runner.prefix", guarded=bool, read=_words),
    Key("path_mapping", "runner.path_mapping", guarded=bool),
    Key("allow_services", "runner.allow_services", guarded=bool),
    Key("allow_addresses", "runner.allow_addresses", guarded=bool, read=_addresses),
    Key("allow_writes", "runner.allow_writes", guarded=bool),
    Key("confinement", "runner.confinement", "REGREEN_CONFINEMENT", _is_weaker, read=_off),
    Key("sandbox", "runner.sandbox", "REGREEN_SANDBOX", guarded=lambda is_on: not is_on),
    Key("test_timeout", "runner.test_timeout", read=_seconds, is_limit=True, is_need=True),
    Key("test_memory_mb", "runner.memory_mb", read=_at_least(64), is_limit=True, is_need=True),
    Key("workers", "runner.workers", read=_at_least(0), is_limit=True, is_need=True),
    Key("fork", "runner.fork"),
    Key("model", "models.default", "REGREEN_MODEL", guarded=_reaches_out, read=_chain),
    Key("model_url", "", "REGREEN_MODEL_URL", guarded=bool),
    Key("model_key_variable", "", "REGREEN_MODEL_KEY_VARIABLE", guarded=bool),
    Key("models.repair", "models.repair", guarded=_reaches_out, read=_chain),
    Key("models.diagnose", "models.diagnose", guarded=_reaches_out, read=_chain),
    Key("models.distil", "models.distil", guarded=_reaches_out, read=_chain),
    Key("models.effort", "models.effort"),
    Key("models.max_tokens", "models.max_tokens", is_limit=True),
    Key("models.max_cost", "models.max_cost", is_limit=True),
    Key("models.max_seconds", "models.max_seconds", read=_seconds, is_limit=True),
    Key("models.silence_seconds", "models.silence_seconds", read=_seconds, is_limit=True),
    Key("memory.enabled", "memory.enabled", "REGREEN_MEMORY", is_limit=True),
    Key("memory.embedder", "memory.embedder", "REGREEN_EMBEDDER", guarded=_is_not_built_in),
    Key("memory.embedder_url", "memory.embedder_url", "REGREEN_EMBEDDER_URL", guarded=bool),
    Key("memory.embedder_key_variable", "memory.embedder_key_variable", guarded=bool),
    Key("memory.chroma_url", "memory.chroma_url", "REGREEN_CHROMA_URL", guarded=bool),
    Key("memory.deadline", "memory.deadline", read=_seconds, is_limit=True),
    *(
        Key(f"memory.{name}", f"memory.{name}", is_limit=True)
        for name in ("capture", "recall", "max_notes", "max_characters")
    ),
    *(
        Key(f"memory.{name}", f"memory.{name}")
        for name in (
            *("namespace", "min_score", "duplicate_score"),
            *("vector_weight", "verified_weight", "hit_weight", "rejected_weight"),
        )
    ),
    *(
        Key(f"learn.{name}", f"learn.{name}", is_limit=True)
        for name in LearnSettings.__struct_fields__
    ),
    Key("web.search", "web.search", guarded=lambda service: service != "off", read=_off),
    Key("web.url", "web.url", guarded=bool),
    Key("web.allow_hosts", "web.allow_hosts", guarded=bool),
    Key("budget", "budget", read=_seconds, is_limit=True, is_need=True),
    Key("test_on_save", "test_on_save", guarded=bool),
)
