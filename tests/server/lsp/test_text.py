import random
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from pygls.workspace import PositionCodec

from regreen.api import Codebase
from regreen.lsp import markdown
from regreen.lsp.edits import has_landed, text_edits
from regreen.lsp.view import Spellings, View
from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from tests.server.lsp.editor import edited


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_edits_make_exactly_the_verified_text(encoding):
    chance = random.Random(1)
    pieces = ["a", "b", "é", "😀", "😁", "\n", "\r\n", "\r\n", "\f", "\u2028", " "]
    for _ in range(1500):
        old = chance.choices(pieces, k=chance.randrange(12))
        new = [chance.choice([piece] * 6 + ["", *chance.sample(pieces, 2)]) for piece in [*old, ""]]
        change, bom = Change("a.py", "".join(old), "".join(new)), chance.choice(["", "\ufeff"])
        index = SymbolIndex(Sources(Path(), {"a.py": bom + change.before}))
        edits = text_edits(View(Codebase(index), Spellings(), PositionCodec(encoding)), change)

        assert edited(bom + change.before, edits, encoding) == bom + change.after
        assert not any(edit.new_text.endswith("\r") for edit in edits)


def test_an_edit_is_recognised_in_the_text():
    change = Change("a.py", "a\r\nb\r\nc\r\nd", "a\r\nb\r\nC\r\nd")
    assert has_landed(change, "a\nb\nC\nd\n")
    assert has_landed(change, "typed\na\nb\nC\nd\n")
    assert not has_landed(change, "a\nb\nc\nd\n")
    assert not has_landed(change, "typed\na\nC\nc\nd\n")


def test_no_text_becomes_a_link_an_image_or_html():
    chance, parser = random.Random(2), MarkdownIt("commonmark")
    pieces = [
        *("[a](command:x)", "![a](b)", "<b>", "<http://a.b>", "[a]: b", "[a]", "<!--", "<a\nb>"),
        *("`", "``", "```", "~~~", "\\", "\n", "\n\n", "\r", " ", "    ", "- ", "1. ", "# ", "a"),
    ]
    for _ in range(1500):
        words = "".join(chance.choices(pieces, k=chance.randrange(1, 12)))
        for render in (markdown.text, markdown.code, markdown.block, markdown.prose):
            tokens = parser.parse(f"{render(words)}\n\n{markdown.text(words)}")
            kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
            assert not kinds & {"link_open", "image", "html_inline", "html_block"}, (render, words)


def test_ordinary_text_needs_few_escapes():
    assert (
        markdown.text("Change `a[0] < b` to <= in my_cart") == "Change `a[0] < b` to <= in my_cart"
    )
    assert markdown.text("__init__") == r"\_\_init\_\_"


def test_a_drive_letter_has_one_path_and_the_clients_spelling():
    spellings = Spellings()
    path = spellings.learn("file:///c%3A/shop/cart.py")
    assert (
        spellings.path("file:///C:/shop/cart.py")
        == spellings.path("file:///c:/shop/cart.py")
        == path
    )
    assert spellings.uri(path.with_name("a b.py")) == "file:///c%3A/shop/a%20b.py"
    assert spellings.path("git:/shop/cart.py") is None
