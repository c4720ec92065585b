"""The arguments and options that several commands share."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from regreen.api import RegreenError
from regreen.cli.terminal import Terminal

Tests = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TEST]...",
        help="Folders, test files or FILE::TEST ids. Default: the tests that fail now.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Log = Annotated[
    str | None,
    typer.Option("--log", metavar="FILE", help="A test runner's or program's output; - is stdin."),
]
Budget = Annotated[
    str | None, typer.Option("--budget", metavar="SECONDS", help="How long to look for a fix.")
]
Expert = Annotated[
    str | None, typer.Option("--expert", metavar="NAME", help="Default: the best match.")
]

MODEL_FLAGS = {
    "model": Annotated[
        str | None,
        typer.Option(
            "--model", metavar="MODEL", help="none, ollama:NAME, openai:NAME or anthropic:NAME."
        ),
    ],
    "model_url": Annotated[
        str | None, typer.Option("--model-url", metavar="URL", help="Where the model is served.")
    ],
}
PYTHON_FLAG = {
    "python": Annotated[
        str | None, typer.Option("--python", metavar="PATH", help="A Python project's interpreter.")
    ]
}
RUNNER_FLAGS = {
    "allow_services": Annotated[
        # None, not False, so that leaving the flag out does not override the setting.
        bool | None,
        typer.Option("--allow-services", help="Let candidates reach the services that tests use."),
    ]
} | PYTHON_FLAG
REPAIR_FLAGS = RUNNER_FLAGS | MODEL_FLAGS

_Command = Callable[..., int | None]
_MAX_LOG_BYTES = 50_000_000


def with_flags(flags: dict[str, Any]) -> Callable[[_Command], _Command]:
    """Adds options that override settings. The command's first argument is a terminal with them."""

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def with_terminal(**given: object) -> int | None:
            return command(Terminal({name: given.pop(name) for name in flags}), **given)

        _, *own = signature(command).parameters.values()
        added = [
            Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=option)
            for name, option in flags.items()
        ]
        parameters = sorted([*own, *added], key=lambda parameter: parameter.name == "as_json")
        with_terminal.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        with_terminal.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_terminal

    return decorate


def read_log(name: str | None) -> str:
    """The file that `--log` names."""
    if name is None:
        return ""
    try:
        # Stdin stays open, as the command goes on to ask whether it is a terminal.
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            data = file.read(_MAX_LOG_BYTES + 1)
    except OSError as error:
        raise RegreenError(f"Can't read {name}: {error.strerror}.") from error
    if len(data) > _MAX_LOG_BYTES:
        raise RegreenError(f"{name} is over 50 MB. Give only the part that shows the failure.")
    if b"\0" in data[:1000]:
        raise RegreenError(f"{name} is not UTF-8 text. Save it in that encoding.")
    if not (log := data.decode("utf-8-sig", errors="replace")).strip():
        raise RegreenError(f"The log {name} is empty.")
    return log
