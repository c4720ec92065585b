import ast
import random
from pathlib import Path

import pytest

from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex, is_test_code

CART = """
    import os.path as paths
    from . import tax
    from ..money import Money, rounded as whole

    LIMIT = 3

    class Cart:
        RATE: float = 0.2

        @property
        def total(self):
            def cents(line):
                return whole(line.price)
            return sum(map(cents, self.lines)) + tax.on(self)

        class Line:
            async def load(self): ...

    if paths.sep == "/":
        def home(): ...
    """


def index_of(project, buffers=None):
    return SymbolIndex(Sources(project.root, buffers))


def names(index, file):
    return [symbol.name for symbol in index.outline(file).symbols]


def test_definitions(project):
    outline = index_of(project.write({"cart.py": CART})).outline("cart.py")
    assert [(s.name, s.kind, s.line, s.end_line) for s in outline.symbols] == [
        ("LIMIT", "constant", 5, 5),
        ("Cart", "class", 7, 17),
        ("Cart.RATE", "constant", 8, 8),
        ("Cart.total", "function", 10, 14),
        ("Cart.Line", "class", 16, 17),
        ("Cart.Line.load", "function", 17, 17),
        ("home", "function", 20, 20),
    ]
    assert (outline.at(13).name, outline.at(1)) == ("Cart.total", None)


def test_imports_and_references(project):
    index = index_of(project.write({"cart.py": CART, "tax.py": "def on(cart): ...  # on"}))
    assert [(i.module, i.name, i.alias) for i in index.outline("cart.py").imports] == [
        ("os.path", "", "paths"),
        (".", "tax", ""),
        ("..money", "Money", ""),
        ("..money", "rounded", "whole"),
    ]
    assert [(file, r.line, r.is_call, r.receiver) for file, r in index.references_to("on")] == [
        ("cart.py", 14, True, "tax"),
        ("tax.py", 1, False, ""),
    ]
    assert index.definitions("total") == index.definitions("Cart.total") != []


def test_tests_are_known_by_file_and_name(project):
    text = "def test_a(): ...\ndef make(): ...\nclass TestB:\n    def test_c(self): ...\n"
    index = index_of(project.write({"tests/test_x.py": text, "shop.py": text}))
    assert [(s.file, s.name) for s in index.symbols() if s.is_test] == [
        ("tests/test_x.py", "test_a"),
        ("tests/test_x.py", "TestB.test_c"),
    ]
    assert all(map(is_test_code, ["conftest.py", "a/b_test.py", "tests/data.py"]))
    assert not any(map(is_test_code, ["contest.py", "latest/a.py", "attest_a.py"]))


def test_a_buffer_is_seen_and_only_its_file_is_parsed_again(project):
    index = index_of(project.write({"a.py": "def old(): ...", "b.py": "def kept(): ..."}))
    kept = index.outline("b.py")
    later = index.over(Sources(project.root, {"a.py": "def new(): ...", "c.py": "X = 1"}))
    assert [symbol.name for symbol in later.symbols()] == ["new", "kept", "X"]
    assert later.outline("b.py") is kept
    assert names(index, "a.py") == ["old"]


def test_a_broken_file_costs_only_what_is_broken(project):
    broken = "def a():\n    return 1\n\ndef b():\n    return 1 +* 2\n\ndef c():\n    return 3\n"
    index = index_of(project.write({"a.py": broken, "b.py": b"x = '\xff'"}))
    assert index.outline("a.py").has_errors
    assert names(index, "a.py") == ["a", "b", "c"]
    assert names(index, "b.py") == names(index, "gone.py") == []


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_places_do_not_depend_on_how_a_file_was_saved(project, end, encoding):
    text = (
        f"# coding: {encoding.removesuffix('-sig')}\n\f\n名 = '字'; 价 = 2\ndef f():\n\treturn 价"
    )
    index = index_of(project.write({"a.py": text.replace("\n", end).encode(encoding)}))
    assert [(s.name, s.name_line, s.name_column) for s in index.symbols()] == [
        ("名", 3, 0),
        ("价", 3, 9),
        ("f", 4, 4),
    ]
    assert index.text(index.definitions("f")[0]) == f"def f():{end}\treturn 价"


def test_functions_start_where_python_says():
    library = SymbolIndex(Sources(Path(ast.__file__).parent))
    for file in ("argparse.py", "dataclasses.py", "asyncio/tasks.py"):
        found = {(s.short_name, s.name_line) for s in library.outline(file).symbols}
        tops = ast.parse(library.sources.read(file)).body
        nodes = tops + [n for top in tops if isinstance(top, ast.ClassDef) for n in top.body]
        expected = {(node.name, node.lineno) for node in nodes if hasattr(node, "name")}
        assert expected and expected <= found


def test_half_typed_code_never_gives_a_place_outside_the_text(project):
    whole = project.write({"cart.py": CART}).read("cart.py")
    chance = random.Random(2)
    for _ in range(300):
        at = chance.randrange(len(whole))
        typed = chance.choice(["", "(", '"""', "\n", "def ", "😀", "\t", "\0"])
        text = whole[:at] + typed + whole[at + chance.randrange(30) :]
        lines = text.split("\n")
        index = index_of(project, {"cart.py": text})
        for symbol in index.symbols():
            assert symbol.line <= symbol.name_line <= symbol.end_line <= len(lines)
            assert lines[symbol.name_line - 1][symbol.name_column :].startswith(symbol.short_name)
        for reference in index.references("cart.py"):
            assert lines[reference.line - 1][reference.column :].startswith(reference.name)
