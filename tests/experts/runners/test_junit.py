"""Reports as each tool writes them, and the tests that they stand for."""

import random

import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.sources import Sources
from regreen_experts.runners.junit.failed import failed_in
from regreen_experts.runners.junit.report import Case, read_report
from regreen_experts.symbols import SymbolIndex

FILES = {
    "tests/test_cart.py": "class TestCart:\n    def test_total(self, n): pass\n",
    "web/cart.test.ts": 'describe("cart", () => { it.each([1])("adds %i", () => {}); });',
    "api/go.mod": "module example.invalid/api",
    "api/cart/cart_test.go": "package cart\nfunc TestTotal(t *testing.T) {}",
    "api/till/till_test.go": "package till\nfunc TestTotal(t *testing.T) {}",
    "core/Cargo.toml": '[package]\nname = "core"',
    "core/src/lib.rs": "mod cart;",
    "core/src/cart.rs": "mod tests { #[test] fn adds() {} }",
    "app/src/test/java/shop/CartTest.java": "class CartTest { @Test void adds(int n) {} }",
}
TYPESCRIPT = "web/cart.test.ts::cart::adds %i[cart adds 1]"
JAVA = "app/src/test/java/shop/CartTest.java::CartTest::adds"
REPORT = """<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="all">
  <testcase classname="{}" name="{}"><failure message="\x1b[31mcafé\x1b[0m"/></testcase>
</testsuite></testsuites>
"""
PYTEST = REPORT.format("tests.test_cart.TestCart", "test_total[a.b]")


@pytest.fixture
def failed(project, tmp_path):
    index = SymbolIndex(Sources(project.write(FILES).root))

    def read(report):
        (tmp_path / "junit.xml").write_bytes(report.encode() if type(report) is str else report)
        return failed_in(index, [tmp_path / "junit.xml"], pytest.fail)

    return read


@pytest.mark.parametrize(
    ("classname", "name", "test"),
    [
        ("test_cart.TestCart", "test_total[a.b]", "tests/test_cart.py::TestCart::test_total[a.b]"),
        ("", "tests.test_cart", "tests/test_cart.py"),
        ("cart.test.ts", "cart &gt; adds 1", TYPESCRIPT),
        ("cart adds 1", "cart adds 1", TYPESCRIPT),
        ("example.invalid/api/till", "TestTotal/a_b", "api/till/till_test.go::TestTotal[a_b]"),
        ("core", "cart::tests::adds", "core/src/cart.rs::tests::adds"),
        ("shop.CartTest", "adds(int)[2]", f"{JAVA}[2]"),
        ("shop.CartTest", "adds()", JAVA),
    ],
)
def test_a_case_is_found_in_the_project(failed, classname, name, test):
    assert failed(REPORT.format(classname, name)) == [test]


def test_a_report_may_be_saved_in_other_ways(failed):
    text = PYTEST.replace("\x1b", "")
    for data in (
        b"\xef\xbb\xbf\r\n" + PYTEST.replace("\n", "\r\n").encode(),
        text.replace("UTF-8", "UTF-16").encode("utf-16"),
        text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    ):
        assert failed(data) == failed(PYTEST)


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ("", "is empty"),
        ("1 failed", "is not a JUnit XML report"),
        ("<html/>", "it starts with <html>"),
        ("<testsuites/>", "holds no test results"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "declarations of its own"),
        ("<testsuite>" * 99, "nested more than"),
        (REPORT.format("other.Test", "gone"), "other.Test gone failed, but"),
    ],
)
def test_a_report_that_is_of_no_use_says_why(failed, report, words):
    with pytest.raises(RegreenError, match=words):
        failed(report)


def test_a_damaged_report_gives_tests_or_a_clear_error(failed):
    chance, ends = random.Random(9), set()
    for _ in range(300):
        at = chance.randrange(len(PYTEST))
        text = PYTEST[:at] + chance.choice('<>&"/.[:\0$ ') + PYTEST[at + chance.randrange(4) :]
        try:
            assert all(test.partition("::")[0] in FILES for test in failed(text))
            ends.add("read")
        except RegreenError:
            ends.add("refused")
    assert ends == {"read", "refused"}


def test_an_odd_report_is_read_in_its_own_order(tmp_path):
    (tmp_path / "junit.xml").write_text(
        '<x:TestSuites><testsuite name="s" file="f"><testcase name="a" time="NaN" status="notrun"/>'
        '</testsuite><TestCase name="b"><skipped/><Error type="E" message="m">at b</Error>'
        '</TestCase><testcase name="c" time="2"><flakyFailure/></testcase></x:TestSuites>'
    )
    assert read_report(tmp_path / "junit.xml") == [
        Case("a", suites=("s",), file="f", outcome="skipped"),
        Case("b", outcome="failed", exception="E", message="m", text="at b"),
        Case("c", seconds=2),
    ]
