"""Asks a model for a definition's docstring or annotations, by the `doc` or `typehint` pipeline."""

from collections.abc import Sequence

from regreen_experts.core.patch import Patch
from regreen_experts.core.words import clip
from regreen_experts.languages.readers import language_in, required_writing
from regreen_experts.models import Reply
from regreen_experts.strategies.model.blocks import blocks_in
from regreen_experts.strategies.model.describe import shown
from regreen_experts.strategies.writing.rounds import Question
from regreen_experts.symbols import Symbol, SymbolIndex

_MOST_CODE = 6000


def is_wanted(index: SymbolIndex, symbol: Symbol, pipeline: str) -> bool:
    """Whether a definition lacks what the pipeline would add."""
    return required_writing(symbol.file).additions[pipeline].is_missing(index.text(symbol))


def question(
    index: SymbolIndex, symbol: Symbol, pipeline: str, words: str, advice: Sequence[str]
) -> Question:
    addition, code = required_writing(symbol.file).additions[pipeline], shown(index, [symbol])
    code = code if len(code) <= _MOST_CODE else clip(code, _MOST_CODE) + "\n```"
    words = f"{words}\nNow only `{symbol.short_name}`."
    start = f"```{language_in(symbol.file).name}\n{addition.reply_start(index.text(symbol))}"
    return Question(pipeline, code, words, advice, symbol.name, start, addition.is_whole)


def patch(index: SymbolIndex, symbol: Symbol, pipeline: str, reply: Reply) -> Patch:
    blocks = blocks_in(reply.text, language_in(symbol.file))
    return (
        required_writing(symbol.file).additions[pipeline].patch(index, symbol, reply.text, blocks)
    )
