"""A past fix, fitted to a function with other names."""

import random
from textwrap import dedent

import pytest

from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.notes.adapting import pattern_of, target_of
from regreen_experts.notes.diffs import hunks_of
from regreen_experts.symbols import SymbolIndex
from regreen_memory import Note, body_of


@pytest.fixture
def fitted(tmp_path):
    """What learning `before` -> `after` makes of `other` where whole lines fit, best first."""

    def fitted(before, after, other, file="a.py"):
        before, after, other = map(dedent, (before, after, other))
        old, new = (SymbolIndex(Sources(tmp_path, {file: text})) for text in (before, other))
        hunks = hunks_of(old, Patch((Change(file, before, after),)))
        pattern = pattern_of(Note(kind="case", title="A", body=body_of("", {}, hunks=hunks)))
        target = target_of(new, new.outline(file).symbols[-1])
        placements = sorted(target.placements(pattern), key=lambda placement: -placement.weight)
        return [
            patch.changes[0].after
            for each in placements
            if each.is_whole
            for patch in each.patches()
        ]

    return fitted


MEAN = "def mean(xs):\n    total = sum(xs)\n    return total / len(xs)\n"
GUARDED = MEAN.replace("    total =", "    if not xs:\n        return 0\n    total =")
RATE = "def rate(hits):\n    n = sum(hits)\n    return n / len(hits)\n"


def test_new_lines_take_the_functions_names_indentation_and_line_ends(fitted):
    other = "class A:\r\n\tdef rate(self, hits):\r\n\t\tn = sum(hits)\r\n\t\treturn n / len(hits)"
    expected = other.replace("\t\tn =", "\t\tif not hits:\r\n\t\t\treturn 0\r\n\t\tn =")
    assert fitted(MEAN, GUARDED, other)[0] == expected


def test_an_import_comes_along_and_a_comment_does_not(fitted):
    after = "import math\n" + MEAN.replace("total = sum", "# xs are floats.\n    total = math.fsum")
    assert fitted(MEAN, after, RATE)[0] == "import math\n" + RATE.replace("sum", "math.fsum")


def test_a_comment_of_the_function_stays_and_misleads_nothing(fitted):
    other = RATE.replace("    return", "    # The mean.\n    return").replace("s)\n", "s)  # A.\n")
    after = MEAN.replace("total / len(xs)", "total / len(xs) if xs else total")
    assert fitted(MEAN, after, other)[0] == other.replace("len(hits)", "len(hits) if hits else n")


def test_a_name_that_only_the_fix_uses_is_guessed(fitted):
    before = "def f(a, fallback):\n    x = 1\n    y = 2\n    z = 3\n    return a.pop(0)\n"
    other = "def g(b, spare):\n    return b.pop(0)\n"
    found = fitted(before, before.replace("(0)", "(0, fallback)"), other)
    assert other.replace("(0)", "(0, spare)") in found


def test_a_keyword_may_follow_its_variable(fitted):
    before = "def f(a, size):\n    check(size)\n    return read(a)\n"
    other = before.replace("size", "limit")
    found = fitted(before, before.replace("read(a)", "read(a, size=size)"), other)
    assert found[:2] == [other.replace("(a)", f"(a, {key}=limit)") for key in ("size", "limit")]


@pytest.mark.parametrize("line", ["return n / len(other)", "return n / max(hits)", "return n"])
def test_other_code_does_not_fit(fitted, line):
    after = MEAN.replace("total / len(xs)", "total / len(xs[1:])").replace("sum(xs)", "sum(xs[1:])")
    assert fitted(MEAN, after, RATE.replace("return n / len(hits)", line)) == []


def test_another_language(fitted):
    before = "function last(xs) {\n  return xs[xs.length];\n}\n"
    other = "function top(stack) {\n  return stack[stack.length];\n}\n"
    found = fitted(before, before.replace("length", "length - 1"), other, "a.js")
    assert found[0] == other.replace("length", "length - 1")


def test_fitting_commutes_with_any_renaming(fitted):
    before = "def f({0}, {1}):\n    {2} = {0}.get({1})\n    return {2} + {1}\n"
    after = before.replace("return {2} + {1}", "return {1} if {2} is None else {2} + {1}")
    chance, names = random.Random(7), ["a", "b", "c", "größe", "_x1", "数"]
    for _ in range(40):
        old, new = chance.sample(names, 3), chance.sample(names, 3)
        found = fitted(before.format(*old), after.format(*old), before.format(*new))
        assert found[0] == after.format(*new), (old, new)
