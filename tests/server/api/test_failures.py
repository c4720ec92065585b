"""What a failure says, and what is said when no fix is found for it."""

from pathlib import Path

import pytest

from regreen.cli.output import stdout
from regreen.cli.views import show_failures
from regreen_experts.context.context import Context
from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.pipelines.outcome import report_of
from regreen_experts.pipelines.repair_log import RepairLog
from regreen_experts.pipelines.report import FailureGroup
from regreen_experts.symbols import SymbolIndex
from tests.server.workspaces.rows import SHOP, repairs


def test_an_error_in_a_task_group_is_the_failure_with_its_notes(project):
    shop = """
        import asyncio

        async def price(item):
            error = KeyError(item)
            error.add_note("Not on the menu")
            raise error

        async def order():
            async with asyncio.TaskGroup() as group:
                group.create_task(price("tea"))
        """
    test = "import asyncio, shop\n\ndef test_order():\n    asyncio.run(shop.order())\n"
    project.write({"shop.py": shop, "test_shop.py": test})
    (failure,) = repairs(project).run_tests(Job()).failures
    assert (failure.exception, failure.message) == ("KeyError", "'tea'\nNot on the menu")
    assert [frame.function for frame in failure.frames] == ["test_order", "order", "price"]


def test_both_sides_of_a_comparison_are_shown(capsys):
    message = "assert '1th' == '1st'\n\n  - 1st\n  ?  -\n  + 1th\n  ?   +"
    show_failures(stdout(), [Failure("test_a.py::test", "AssertionError", message)])
    assert capsys.readouterr().out.split()[-4:] == ["-", "1st", "+", "1th"]


def test_edits_that_passed_only_the_failing_tests_are_not_denied():
    failures = (Failure("test_a.py::test", "AssertionError", "assert 1 == 2"),)
    index = SymbolIndex(Sources(Path("nowhere"), {"a.py": "def f():\n    return 1\n"}))
    suspect = Suspect(index.outline("a.py").at(2), 1.0, (), ())
    log = RepairLog(Context(index, None, failures))
    log.record(FailureGroup(failures, (suspect,), turned_green=True))
    assert "some edits made the failing tests pass" in report_of(log).message


def test_a_crash_of_pytest_is_told_without_its_frames(project):
    plugin = "def pytest_configure():\n    raise ValueError('Set the loop scope')\n"
    with pytest.raises(RegreenError, match=r"plugins crashed.*\nValueError: Set the loop scope$"):
        repairs(project.write(SHOP | {"conftest.py": plugin})).run_tests(Job())
