"""Screening leaves out most of pytest's work, and still agrees with a full run."""

import pytest

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from tests.runners import pytest_runner

SHOP = "def fee():\n    return 0\n"
CONFTEST = """
    import shop

    def pytest_runtest_setup(item):
        shop.hooked = item.name
"""
TESTS = """
    import logging, unittest, warnings
    import pytest, shop

    @pytest.fixture
    def checked_later():
        yield
        assert shop.fee() == 7

    def test_plain():
        assert (shop.fee(), shop.hooked) == (7, "test_plain")

    def test_output(capsys):
        print(shop.fee())
        assert capsys.readouterr().out == "7\\n"

    def test_log(request):
        logging.warning("%s", shop.fee())
        assert request.getfixturevalue("caplog").messages == ["7"]

    def test_filter():
        with pytest.raises(UserWarning):
            shop.fee() == 7 and warnings.warn("seven")

    def test_folder(tmp_path):
        assert not list(tmp_path.iterdir())
        (tmp_path / "fee").touch()
        assert shop.fee() == 7

    def test_teardown(checked_later):
        pass

    class TestOld(unittest.TestCase):
        def test_case(self):
            self.assertEqual(shop.fee(), 7)

        def test_subtest(self):
            with self.subTest():
                self.assertEqual(shop.fee(), 7)
"""


@pytest.mark.parametrize("fork", [True, False], ids=["forked", "spawned"])
def test_only_the_right_edit_passes_whatever_the_test_needs_of_pytest(project, fork):
    files = {"shop.py": SHOP, "conftest.py": CONFTEST, "test_shop.py": TESTS}
    project.write(files | {"pytest.ini": "[pytest]\nfilterwarnings = error\n"})
    at = SHOP.index("0")
    trials = [(Edit("shop.py", at, at + 1, str(fee)),) for fee in range(1, 10)]
    with pytest_runner(workers=1, fork=fork).open(SymbolIndex(Sources(project.root))) as session:
        failing = [failure.test for failure in session.run(Job()).failures]
        session.collected(Job(), failing)
        results = list(session.screen(Job(), trials, failing, run_all=True))
    assert len(failing) == 8
    assert {trial[0].text: own.passed for trial, own in results if own.passed} == {
        "7": tuple(failing)
    }
