"""Reading a model's Java."""

from regreen_experts.languages.shared.edits.module import Module
from regreen_experts.languages.shared.replies.curly.reader import CurlyReader
from regreen_experts.languages.shared.replies.curly.rules import NO_FRAME, CurlyRules
from regreen_experts.symbols import Import


class JavaRules(CurlyRules):
    frames = ("class _A {\n%s\n}", NO_FRAME, "enum _A {\n%s\n}")

    def is_used_unnamed(self, one: Import) -> bool:
        return one.name == "*"

    def import_statements(self, module: Module, offered: str, wanted: list[Import]) -> list[str]:
        return [f"import {one.module}.{one.name};" for one in wanted]


REPLIES = CurlyReader(JavaRules)
