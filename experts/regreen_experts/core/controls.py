"""Colour codes and other control characters, which a terminal or an editor would obey."""

import re

_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def uncoloured(text: str) -> str:
    return _COLOUR.sub("", text)


def spelled_out(text: str) -> str:
    """With an escape such as `\\x07` for each control but tabs and line ends."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    return spelled_out(uncoloured(text))
