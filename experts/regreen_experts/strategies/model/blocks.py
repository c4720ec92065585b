"""Finds the code in a reply, among prose and fences."""

import re
import time
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct

from regreen_experts.core.sources import split_lines
from regreen_experts.strategies.model import syntax
from regreen_experts.strategies.model.braces.pieces import pieces_in
from regreen_experts.strategies.model.passage import Passage, with_lf

SEARCH = "<<<<<<< SEARCH"
_OPENING = re.compile(
    r"( *)(`{3,}|~{3,})[^`]*$|()[^`]+(```)(?:python|py|diff|\w+script|[jt]sx?|go|rust|java)\s*$"
)
_CODE = re.compile(
    r"\s*(@\w|(async )?def \w+ ?[(\[]|class \w+.*:|import [\w.]+(,| as |$)|from \S+ import "
    r"|\w+ = |<{5,}|={5,}|>{5,}|#|[)\]}])"
)
_BRACED_CODE = re.compile(r"\s*(@\w|#\[|//|import |<{5,}|={5,}|>{5,}|[)\]}]|.*[{(;]\s*$)")
_TRYING_IT_OUT = re.compile(r"^(def test_|if __name__|print\(|assert )", re.M)
_GRACE_SECONDS = 4


class Unusable(Exception):
    """A reply holds no candidate. The message tells the model why."""


def refuse_masks(masks: Iterable[str], code: Iterable[str]) -> None:
    """Raises Unusable if the new `code` has one of a reply's masks."""
    written = "\n".join(code)
    if mask := next((mask for mask in masks if mask in written), None):
        raise Unusable(
            f"Your last reply wrote {mask}, which only hides a secret. Do not use that value."
        )


class Block(Struct, frozen=True):
    code: str
    label: str
    """The words just before it, which may name its file or class."""
    closed: bool = True


def blocks_in(reply: str, *, is_python: bool = True) -> list[Block]:
    lines = split_lines(with_lf(reply))
    blocks: list[Block] = []
    code: list[str] = []
    label, fence, depth = "", "", 0
    for line in lines:
        opening = _OPENING.match(line)
        if not fence:
            label = (label + line)[-240:]
            if opening:
                fence, depth = opening[2] or opening[4], len(opening[1] or "")
        elif line.strip().startswith(fence) and len(syntax.indent_of(line)) < depth + 4:
            blocks.append(Block("".join(code), label))
            # A fence with a language opens a block, even if the last was never closed.
            code, label, fence = [], "", fence if line.strip().strip(fence[0]) else ""
        else:
            code.append(line)
    if fence:
        blocks.append(Block("".join(code).rstrip().removesuffix(fence) + "\n", label, closed=False))
    blocks = [block for block in blocks if block.code.strip()]
    return blocks or _unfenced(lines, _CODE if is_python else _BRACED_CODE)


def without_examples(code: str) -> str:
    """Code up to where the model begins to try it out."""
    # Each try is a parse, and a model in a loop writes thousands of such lines.
    for found in islice(_TRYING_IT_OUT.finditer(code), 20):
        before = code[: found.start()]
        if re.search(r"\bdef ", before) and not syntax.tree(before).has_error:
            return before
    return code


def _unfenced(lines: list[str], start: re.Pattern[str]) -> list[Block]:
    code, inside, in_edit = [], False, False
    for line in lines:
        goes_on = inside and (in_edit or not line.strip() or line[0] in " \t")
        inside = goes_on or start.match(line) is not None
        in_edit = line.startswith("<<<<<") or (in_edit and not line.startswith(">>>>>"))
        if inside:
            code.append(line)
    return [Block("".join(code), "", closed=False)] if code else []


class ReplyWatch:
    """Tells when a local model has written its code, so that nobody waits for its explanation."""

    def __init__(self, passages: Sequence[Passage], eager: bool) -> None:
        self._passages = passages
        self._eager = eager and len(passages) == 1
        self._whole = (0, 0.0)
        """How many blocks were whole, and since when."""

    def __call__(self, reply: str) -> bool:
        if "```" not in reply:
            return False
        blocks = blocks_in(reply)
        if not blocks or not (blocks[-1].closed or self._eager):
            return False
        last = blocks[-1]
        if not last.closed:
            cut = without_examples(last.code)
            return self._passages[0].kind == "definition" and cut != last.code and self._is_new(cut)
        if not any(self._is_new(block.code) for block in blocks):
            return False
        if self._whole[0] != len(blocks):
            self._whole = (len(blocks), time.monotonic())
        # Another fence may follow, but seldom after a long explanation.
        opened = reply.count("```") % 2
        return self._eager or (not opened and time.monotonic() - self._whole[1] > _GRACE_SECONDS)

    def _is_new(self, code: str) -> bool:
        """Whether it is an answer, not a quotation of the suspect or of the test."""
        if re.search(r"^>{5,}", code, re.M):
            return True
        language = syntax.language_in(self._passages[0].span.file)
        if language is syntax.PYTHON:
            defined = {
                syntax.name_of(member): syntax.whole_lines(code, member)
                for node in syntax.statements(syntax.tree(code))
                for member in (node, *syntax.body_of(node))
            }
        else:
            pieces = pieces_in(language, code, "")
            defined = {own.name: own.code for one, members in pieces for own in (one, *members)}
        return any(
            (new := defined.get(passage.suspect.symbol.short_name))
            and syntax.likeness(new, passage.text, language) < 1
            for passage in self._passages
        )
