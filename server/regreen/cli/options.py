"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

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
