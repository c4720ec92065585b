"""Shows a model the code that it is to test."""

from collections.abc import Sequence

from regreen_experts.core.patch import Patch
from regreen_experts.core.words import clip
from regreen_experts.languages.readers import language_in, required_writing
from regreen_experts.models import Reply
from regreen_experts.strategies.model.blocks import blocks_in
from regreen_experts.strategies.model.describe import fenced, shown
from regreen_experts.strategies.writing.rounds import Question
from regreen_experts.symbols import Symbol, SymbolIndex

_CONTEXT = 1200
"""Characters of the code that the targets use."""


class NewTests:
    def __init__(self, index: SymbolIndex, targets: Sequence[Symbol]) -> None:
        self._index, self._targets, self._source = index, targets, targets[0].file
        self._language = language_in(self._source)
        self._tests = required_writing(self._source).test_file(index, targets)
        self.file, self.without = self._tests.file, self._tests.without

    def question(self, prompt: str, words: str, advice: Sequence[str], summary: str) -> Question:
        return Question(prompt, self._code(), words, advice, summary, f"```{self._language.name}\n")

    def _code(self) -> str:
        """The targets and what they use."""
        index = self._index
        used = {r.name for target in self._targets for r in index.references_from(target)}
        owners = {f"{target.name.rpartition('.')[0]}.__init__" for target in self._targets}
        near = [
            symbol
            for symbol in index.outline(self._source).symbols
            if symbol.kind != "class" and symbol not in self._targets
            if symbol.name in owners or symbol.short_name in used
        ]
        while len(shown(index, near)) > _CONTEXT:
            near.remove(max(near, key=lambda s: (s.name not in owners, s.end_line - s.line)))
        code = clip(shown(index, [*near, *self._targets]), 12_000)
        return f"{code}\nThe tests start with:\n{fenced(self._tests.opening, self._language.name)}"

    def patch(self, reply: Reply) -> Patch:
        return self._tests.patch(blocks_in(reply.text, self._language))
