"""Text from notes, tests and models, made safe for an editor's messages."""

import re

from regreen_experts.core.controls import printable

_LINK = re.compile(r"\]\((?=(?:https?|command|file):)", re.IGNORECASE)


def plain(message: str) -> str:
    """VS Code makes a link, even to a command, of Markdown's syntax in a plain message."""
    return _LINK.sub("] (", printable(message))
