"""The search with real pytest runs."""

from regreen.api import Workspace
from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.evidence.attempt import Attempt
from regreen_experts.pipelines.failures import find_failures
from regreen_experts.pipelines.tracing import traced, with_suspects
from regreen_experts.strategies.search.strategy import search_near
from tests.experts.strategies.logs import scripted_log
from tests.runners import pytest_runner


def repaired(project, code, tests):
    project.write({"shop.py": code, "test_shop.py": tests})
    repair = Workspace(project.root, flags={"workers": 1}).repairs.fix(Job())
    assert repair.status in ("fixed", "doubtful"), repair.message
    assert repair.rung == "search"
    return repair.patch.changes[0].after


def test_a_mutation_that_breaks_a_passing_test_is_passed_over(project):
    after = repaired(
        project,
        """
        def mean(values):
            return sum(values) / len(values)
        """,
        """
        from shop import mean

        def test_some():
            assert mean([1, 2, 6]) == 3
            assert mean([3, -4]) == -0.5

        def test_none():
            assert mean([]) is None
        """,
    )
    assert "    if not values:\n        return None\n" in after


def test_edits_that_each_get_one_assertion_further_are_joined(project):
    after = repaired(
        project,
        """
        def bounds(middle, reach):
            low = middle + reach
            return low, middle * reach
        """,
        """
        from shop import bounds

        def test_bounds():
            assert bounds(17, 5)[0] == 12
            assert bounds(17, 5)[1] == 22
        """,
    )
    assert "low = middle - reach\n    return low, middle + reach\n" in after


def test_a_special_case_made_from_the_tests_data_is_never_called_fixed(project):
    project.write(
        {
            "words.py": "def is_palindrome(text):\n    return text == text[::-1]\n",
            "test_words.py": """
                from words import is_palindrome

                def test_words():
                    assert is_palindrome("level") and not is_palindrome("lever")

                def test_sentence():
                    assert is_palindrome("No lemon, no melon!")
                    assert not is_palindrome("No lemon, no lime!")
                """,
        }
    )
    repair = Workspace(project.root).repairs.fix(Job(), budget=6)
    assert repair.status in ("doubtful", "unfixed"), repair.patch.diff()


def test_a_near_miss_is_mended(project):
    code = "def initials(name):\n    return name\n"
    miss = "def initials(name):\n    return ''.join(word[1] for word in name.split())\n"
    test = "from shop import *\n\ndef test():\n    assert initials('Jo Ann Lee') == 'JAL'\n"
    project.write({"shop.py": code, "test_shop.py": test})
    index, job, offered = Workspace(project.root).snapshot(), Job(), []

    def verify(candidate):
        offered.append(candidate)
        return Attempt(candidate, "fixed")

    with pytest_runner().open(index) as session:
        context = with_suspects(traced(job, find_failures(job, Context(index, session), ())))
        with job.part(60) as part:
            patch = Patch((Change("shop.py", code, miss),))
            search_near(part, context, scripted_log(context, verify), patch)
    assert offered[0].patch.changes[0].after == miss.replace("[1]", "[0]")
