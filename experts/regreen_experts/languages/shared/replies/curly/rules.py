"""What one language with curly braces does differently from the others."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from tree_sitter import Node

from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.symbols import Import, Language, Reference, parse

NO_FRAME = "\n%s"


class CurlyRules(ABC):
    dialect: Dialect
    owner_label = "in class"
    copies_imports = True
    """Whether a reply's import is taken as it is written, if all of its names are wanted."""
    frames: tuple[str, ...] = (NO_FRAME,)
    """What may have to stand around a piece for it to parse. Each moves it down by one row."""
    prose_node = ""
    """The type of the tokens that hold markup's text, whose indentation means nothing."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def framed(self, code: str) -> tuple[str, Node]:
        """The first frame in which some code parses, else `NO_FRAME`, and its tree there."""
        for frame in self.frames:
            if not (root := parse(self.language, frame % code).root_node).has_error:
                return frame, root
        return NO_FRAME, parse(self.language, NO_FRAME % code).root_node

    def parses(self, code: str) -> bool:
        return not self.framed(code)[1].has_error

    def code_in(self, block: str) -> str:
        """The part of a block that is in this language."""
        return block

    def is_member(self, code: str, frame: str) -> bool:
        """Whether a definition that parses in this frame must stand inside its owner."""
        return frame != NO_FRAME

    def meaning(self, tokens: list[str], *, is_last: bool) -> tuple[str, ...]:
        """A row's tokens, without the differences that are only style."""
        return tuple(tokens)

    def styled_like(self, old: str, new: str) -> str:
        """A changed row in the style of the one that it replaces."""
        return new

    def importable(self, uses: Sequence[Reference]) -> set[str]:
        """The names in some code that an import may have to bind."""
        return {use.name for use in uses if not use.receiver} | {use.receiver for use in uses}

    def is_used_unnamed(self, one: Import) -> bool:
        """Whether code may need an import without naming what it binds."""
        return False

    @abstractmethod
    def import_lines(self, module: CurlyModule, offered: str, wanted: list[Import]) -> list[str]:
        """For the `wanted` names of a reply's statement, in the style of the file."""

    def imports_to_remove(self, module: CurlyModule, used: set[str]) -> list[Import]:
        """The imports that would no longer compile, when only these names are `used`."""
        return []
