"""Plain `unittest`, in an interpreter that has no pytest."""

import sys

import pytest

from regreen_experts.core.job import Job
from tests.applications.parts import workspace
from tests.server.workspaces.rows import BUGGY, assert_fixed, make_environment

CASES = """
    import unittest
    from shop import total

    class Prices(unittest.TestCase):
        def test_total(self):
            self.assertEqual(total(7, 5), 12)

        def test_no_tax(self):
            self.assertEqual(total(7, 0), 7)

        def test_parts(self):
            for tax in (0, 6):
                with self.subTest(tax=tax):
                    self.assertEqual(total(7, tax), 7 + tax)

        @unittest.skip("later")
        def test_later(self):
            pass

        @unittest.expectedFailure
        def test_known(self):
            self.fail()
    """
UNRULY = """
    import unittest
    from shop import total

    class NoSetUp(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            raise KeyError("up")

        def test_a(self): pass
        def test_b(self): pass

    class NoTearDown(unittest.TestCase):
        calls = []

        @classmethod
        def setUpClass(cls):
            cls.calls.append(1)

        @classmethod
        def tearDownClass(cls):
            raise KeyError("down")

        def test_a(self): pass
        def test_b(self): self.assertEqual(self.calls, [1])

    class Waiting(unittest.IsolatedAsyncioTestCase):
        async def test_total(self):
            self.assertEqual(total(1, 1), 2)
    """


@pytest.fixture
def bare(tmp_path):
    return str(make_environment(tmp_path / "bare", with_pytest=False))


def test_it_is_fixed_with_no_pytest(project, bare):
    project.write({"shop.py": BUGGY, "tests/test_shop.py": CASES})
    repair = workspace(project, python=bare).repairs.fix(Job())
    assert_fixed(repair)
    assert repair.evidence == "2 failing tests now pass, the other one still passes."


def test_results_and_coverage_are_those_of_pytest(project, bare):
    files = {"tests/test_shop.py": CASES, "tests/test_unruly.py": UNRULY, "tests/__init__.py": ""}
    project.write({"shop.py": BUGGY, "tests/test_broken.py": "import shop\nshop.gone", **files})

    def seen(python):
        own = workspace(project, python=python)
        with own.testing.runner().open(own.snapshot()) as session:
            run = session.run(Job())
            failing = [f.test for f in run.failures if f.phase == "call"]
            coverage = session.trace(Job(), failing, ["tests/test_shop.py::Prices::test_no_tax"])
        lines = {t: own.get("shop.py") for t, own in (coverage.failing | coverage.passing).items()}
        return run.outcomes, set(run.failures), lines, coverage.at_import["shop.py"]

    outcomes, failures, lines, _ = ours = seen(bare)
    assert ours == seen(sys.executable)
    assert (len(outcomes), len(failures), list(lines.values())) == (11, 7, [{2}] * 4)


def test_the_editors_arguments_choose_the_tests(project, bare):
    project.write({"shop.py": BUGGY, "checks/shop_check.py": CASES, "test_other.py": UNRULY})
    editor = {
        "testArgs": ["-v", "-s", str(project.root / "checks"), "-p", "*_check.py"],
        "repository": {},
        "defaults": {"runner": "unittest"},
    }
    repairs = workspace(project, editor=editor, python=bare).repairs
    assert {test.partition("::")[0] for test in repairs.run_tests(Job()).outcomes} == {
        "checks/shop_check.py"
    }
    named = "checks/shop_check.py::Prices::test_total"
    assert repairs.run_tests(Job(), [named]).outcomes == {named: "failed"}
