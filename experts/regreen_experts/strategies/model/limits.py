"""How much code a reply may hold. What reads it further takes quadratic time, or recurses."""

from collections.abc import Sequence

from regreen_experts.strategies.model.blocks import Block, Unusable
from regreen_experts.symbols import Language, parse

MAX_CHARACTERS, MAX_DEPTH = 200_000, 200


def refuse_oversized(language: Language, blocks: Sequence[Block]) -> None:
    if sum(len(block.code) for block in blocks) > MAX_CHARACTERS:
        raise Unusable("Your last reply was too long. Write only the code that changes.")
    level = [parse(language, block.code).root_node for block in blocks]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.named_children]
    if level:
        raise Unusable("The code in your last reply is nested too deeply.")
