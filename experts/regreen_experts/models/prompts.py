"""Prompts are text files, in a `prompts/` folder beside the code that sends them."""

from functools import cache
from importlib.resources import files


@cache
def prompt_text(package: str, name: str) -> str:
    """The text of `prompts/NAME.txt` in a package. A caller passes its own `__package__`."""
    return files(package).joinpath("prompts", f"{name}.txt").read_text("utf-8").strip()
