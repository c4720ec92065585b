import ast
import inspect
import random
import re
import textwrap
from itertools import islice

import pytest

from tests.experts.languages.python.mutating import patches, visit

CODE = '''\
class Café:
    def bill(self, items, tip=0):
        """Sum up."""
        total = 0  # in cents
        for name, price in items:
            # Crème is free.
            if name != "crème":
                total += max(
                    price,
                    tip,
                )
        return f"{total / 100:.2f} €"
'''


def first(text, count=1500, **clues):
    return list(islice(patches(text, **clues), count))


def test_no_mutation_comes_twice_and_the_likely_come_first():
    found = [mutation for mutation, _ in first(CODE) if not mutation.slow]
    assert len({mutation.edits for mutation in found}) == len(found) > 1000
    assert min(m.likelihood for m in found[:50]) > max(m.likelihood for m in found[300:])
    assert all(m.family and m.summary and "\n" not in m.summary for m in found)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
    ],
)
def test_line_ends_and_indentation_are_kept(saved):
    clues = {"visits": [visit(True, items=[], tip=0)], "error": "IndexError: ", "line": 8}
    plain = {saved(text) for _, text in first(CODE, 900, **clues)}
    assert {text for _, text in first(saved(CODE), 600, **clues)} <= plain


def test_a_last_line_with_no_end_is_not_run_into():
    code = "def f(a):\n    b = a + 1"
    assert code + "\n    return b" in [text for _, text in first(code)]


@pytest.mark.filterwarnings("ignore")
def test_mutations_of_real_code_parse():
    functions = [
        member
        for module in (textwrap, inspect, random, re)
        for _, member in inspect.getmembers(module, inspect.isfunction)
        if member.__module__ == module.__name__
    ]
    broken, tried = [], 0
    for function in random.Random(1).sample(functions, 8):
        for mutation, text in first(inspect.getsource(function), 200):
            tried += 1
            try:
                ast.parse(text)
            except SyntaxError:
                broken.append(mutation.summary)
    assert tried > 1000
    assert broken == []


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_statement_that_is_moved_or_wrapped_keeps_the_text_of_its_strings(end):
    code = 'def f(rows, a):\n    a += 1\n    rows.append("""x\ny\n      z""")\n'.replace("\n", end)
    clues = {"error": "IndexError: ", "line": 3}
    moved = [
        text
        for mutation, text in first(code, 600, **clues)
        if mutation.family in ("guards", "widening", "idioms", "statements") and '"""' in text
    ]
    assert any("try:" in text for text in moved)
    assert any("insert(0" in text for text in moved)
    assert all(f'"""x{end}y{end}      z"""' in text for text in moved)
