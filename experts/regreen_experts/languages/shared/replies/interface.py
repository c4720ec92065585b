"""How a model is shown one language's code, and how its reply becomes edits."""

from typing import Protocol


class ReplyReader(Protocol): ...
