"""The small edits that the search may try in one language."""

from typing import Protocol


class EditRules(Protocol): ...
