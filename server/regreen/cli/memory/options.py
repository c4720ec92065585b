"""What several `regreen memory` commands take."""

from typing import Annotated, Any, get_args

import typer

from regreen_experts.core.errors import RegreenError

Id = Annotated[str, typer.Argument(metavar="ID", help="A note's id, or its start.")]
KINDS = "case, rejected_solution, pitfall or constraint."
LAYERS = "project, expert, or pattern for all of your projects."


def chosen(choices: Any, typed: str, name: str) -> Any:
    """One of a Literal's values, in any spelling, or the start of one up to its `_`."""
    from regreen_memory.notes.fields import word

    for choice in get_args(choices):
        if word(typed) in (choice, choice.partition("_")[0]):
            return choice
    raise RegreenError(f"{name} is one of {', '.join(get_args(choices))}, not {typed!r}.")
