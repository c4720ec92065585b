"""The second place of a bug, which the failing test reaches only once the first is mended."""

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.locator.again import located_after
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.tracing import traced
from regreen_experts.symbols import SymbolIndex
from tests.runners import pytest_runner
from tests.server.workspaces.rows import changed_lines, fix

SHOP = """\
def net(price, off):
    left = price + off
    return [own for own in [left]][0]


def gross(price, tax):
    return price - tax
"""
TESTS = """\
from shop import gross, net

def test_bill():
    assert net(17, 5) == 12
    assert gross(17, 5) == 22

def test_no_tax():
    assert gross(3, 0) == 3
"""


def test_the_second_edit_is_made_in_a_function_that_was_not_reached(project):
    repair = fix(project.write({"shop.py": SHOP, "test_shop.py": TESTS}))
    lines = [line for _, line in changed_lines(repair)]
    assert lines == ["left = price - off", "return price + tax"]


def test_lines_are_those_of_the_unchanged_text(project):
    project.write({"shop.py": "# A shop.\n\n" + SHOP, "test_shop.py": TESTS})
    index = SymbolIndex(Sources(project.root))
    before = index.read("shop.py")
    after = before.replace("    left = ", "    off = -off\n    left = ")
    with pytest_runner().open(index) as session:
        context = traced(Job(), find_failures(Job(), Context(index, session), ()))
        first = Patch((Change("shop.py", before, after),))
        left = located_after(Job(), context, first, context.failing_tests)
    assert left.failures[0].frames[0].line == 5
    lines = {s.symbol.name: sorted(own.line for own in s.lines) for s in left.suspects}
    assert list(lines.items()) == [("gross", [9]), ("net", [4, 5])]
    assert left.coverage.reaching(left.suspects[0].symbol) == ["test_shop.py::test_no_tax"]
