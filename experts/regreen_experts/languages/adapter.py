"""All that the engine asks of a language, beyond the syntax that the index reads."""

from importlib import import_module
from typing import Any, cast

from msgspec import Struct

from regreen_experts.languages.shared.checks.interface import PatchChecks
from regreen_experts.languages.shared.edits.interface import EditRules
from regreen_experts.languages.shared.replies.interface import ReplyReader
from regreen_experts.symbols import language_of


class Adapter(Struct, frozen=True):
    """A language's folder. Each part is imported when it is first used."""

    folder: str

    @property
    def edits(self) -> EditRules:
        return cast(EditRules, self._part("edits").EDITS)

    @property
    def replies(self) -> ReplyReader:
        return cast(ReplyReader, self._part("replies").REPLIES)

    @property
    def checks(self) -> PatchChecks:
        return cast(PatchChecks, self._part("checks").CHECKS)

    def _part(self, name: str) -> Any:
        return import_module(f"{__package__}.{self.folder}.{name}")


def adapter_of(file: str) -> Adapter | None:
    language = language_of(file)
    return Adapter(language.family) if language else None
