"""Keeps the fakes of the tests out of Regreen's own modules."""

import sys
from types import ModuleType

_OURS = ("regreen_probe.", "regreen_guard.")


class _Hidden(ModuleType):
    """Its names can be looked up, but not listed."""

    @property
    def __dict__(self) -> "dict[str, object]":  # type: ignore[override]
        return {}


def hide_modules() -> None:
    """pyfakefs and freezegun search every module for the functions that they replace."""
    for name, module in list(sys.modules.items()):
        if name.startswith(_OURS):
            module.__class__ = _Hidden
