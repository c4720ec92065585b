"""What a patch's text shows against it in one language."""

from typing import Protocol


class PatchChecks(Protocol): ...
