from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from regreen_experts.causes import clock
from regreen_experts.core.job import Job
from regreen_experts.evidence.results import Run
from tests.experts.causes.failing import TEST, context_of, error, shop

TODAY = date.today()
SOURCE = "from datetime import date\nok = lambda day: str(date.today()) < day\n"


class PassesInThePast:
    def run(self, job, tests, patch):
        is_today = "real() - 0" in patch.changes[0].after
        return Run(dict.fromkeys(tests, "failed" if is_today else "passed"))


@pytest.mark.parametrize(
    ("name", "commits", "is_clock"),
    [
        ("test_it", [90, 60], True),
        ("test_it", [90, 20], False),
        ("test_it", [90, None], False),
        ("test_it", [20], True),
        ("test_not_expired", [None], True),
        ("test_expired", [None], False),
    ],
)
def test_a_date_counts_only_if_it_was_ahead_when_the_test_was_written(
    project, monkeypatch, name, commits, is_clock
):
    """`commits` are days ago. The last step writes the test, and None leaves it uncommitted."""
    files = shop(SOURCE, f'assert ok("{TODAY - timedelta(40)}")')
    files[TEST] = files[TEST].replace("test_it", name)
    for days, own in zip(commits, [{"README": ""}, files][-len(commits) :], strict=True):
        project.write(own)
        if days:
            monkeypatch.setenv("GIT_AUTHOR_DATE", f"{TODAY - timedelta(days)}T12:00:00")
            project.commit()
    context = context_of(project, error("AssertionError", "", TEST, 4, f"{TEST}::{name}"))
    cause = clock.find(Job(), replace(context, session=PassesInThePast()))
    assert bool(cause and "is no longer in the future" in cause.explanation) == is_clock
