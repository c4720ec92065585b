"""Reading a model's Rust."""

import re

from regreen_experts.languages.rust.edits import DIALECT
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.replies.curly.reader import CurlyReader
from regreen_experts.languages.shared.replies.curly.rules import CurlyRules
from regreen_experts.symbols import Import


class RustRules(CurlyRules):
    dialect = DIALECT
    owner_label = "in"

    def is_member(self, code: str, frame: str) -> bool:
        return re.search(r"\b[sS]elf\b", code) is not None

    def is_used_unnamed(self, one: Import) -> bool:
        """A trait is."""
        return one.module.startswith("std") and one.name[:1].isupper()

    def import_lines(self, module: CurlyModule, offered: str, wanted: list[Import]) -> list[str]:
        names = (" as ".join(filter(None, (one.name, one.alias))) for one in wanted)
        return [f"use {one.module}::{name};" for name, one in zip(names, wanted, strict=True)]


REPLIES = CurlyReader(RustRules)
