"""A language is one folder, and nothing else in the source names it."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from regreen_experts.symbols.languages import all_languages, syntax_files

ROOT = Path(__file__).parents[3]
NAMES = {name for language in all_languages() for name in (language.name, language.family)}
FOLDER = re.compile(rf"regreen_experts\.languages\.({'|'.join(syntax_files())})\b")
ASKS_FOR_A_LANGUAGE = re.compile(r"\b(family\w*|Family|language_\w+|only|Adapter|plug_in)\b")

TOY = {
    "toy/__init__.py": "",
    "toy/syntax.py": """
        from regreen_experts.symbols import Language

        LANGUAGES = (
            Language("toy", "Toy", "toy", "c", (".toy",), r"_test\\.toy$", "^tools/", "^test_"),
        )
    """,
    "toy/syntax.scm": """
        (function_definition (function_declarator declarator: (_) @name)) @function
    """,
    "shop/cart.toy": "int total() { return 1; }",
    "shop/cart_test.toy": "void test_total() { total(); }",
}
INDEX = """
import json
from pathlib import Path
from regreen_experts import languages
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from regreen_experts.symbols.resolution import symbol_named_at

languages.__path__.append(str(Path.cwd()))
index = SymbolIndex(Sources(Path("shop").resolve()))
assert symbol_named_at(index, "cart.toy", 1, 4) is None
print(json.dumps([(s.name, s.is_test, index.is_source(s.file)) for s in index.symbols()]))
"""


def languages_named_in(text):
    """Imports of a folder, and a language's name in code that asks about languages.

    Elsewhere "python" is the setting for the interpreter.
    """
    nodes = list(ast.walk(ast.parse(text)))
    imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    paths = (f"{getattr(node, 'module', '')}.{own.name}" for node in imports for own in node.names)
    found = {folder[1] for folder in map(FOLDER.search, paths) if folder}
    words = (getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes)
    if any(map(ASKS_FOR_A_LANGUAGE.fullmatch, words)):
        found |= NAMES & {node.value for node in nodes if isinstance(node, ast.Constant)}
    return found


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('family_of(file) == "go"', {"go"}),
        ('{"java": "."}.get(language.family)', {"java"}),
        ("from regreen_experts.languages import rust", {"rust"}),
        ("from regreen_experts.languages.python.syntax import PYTHON", {"python"}),
        ('flags = {"python": path}', set()),
    ],
)
def test_the_ways_of_naming_a_language_are_seen(code, named):
    assert languages_named_in(code) == named


def test_only_a_languages_folder_and_the_runners_name_it():
    engine = ROOT / "experts" / "regreen_experts"
    free = [engine / "runners", *(file.parent for file in syntax_files().values())]
    files = (f for top in ("experts", "memory", "server") for f in (ROOT / top).rglob("*.py"))
    texts = {f: f.read_text("utf-8") for f in files if not any(map(f.is_relative_to, free))}
    hint = re.compile(rf"""languages|["']({"|".join(NAMES)})["']""")
    named = {f: languages_named_in(text) for f, text in texts.items() if hint.search(text)}
    assert {str(file): names for file, names in named.items() if names} == {}


def test_a_language_that_is_added_as_one_folder_is_indexed(project):
    root = project.write(TOY).root
    printed = subprocess.check_output([sys.executable, "-c", INDEX], cwd=root)
    assert json.loads(printed) == [["total", False, True], ["test_total", True, False]]
