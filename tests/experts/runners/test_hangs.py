"""A hang is ended as soon as it is clear, and a slow test is left alone."""

import sys

import pytest

from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.symbols import SymbolIndex
from tests.runners import pytest_runner

LOOPS = """
    import time

    def find(items, wanted):
        low, high, seen = 0, len(items), []
        while low < high:
            middle = (low + high) // 2
            seen.append(middle)
            if items[middle] < wanted:
                low = middle
            else:
                high = middle
        return low

    def busy(seconds):
        end = time.process_time() + seconds
        return lambda: time.process_time() < end

    def nested():
        going = busy(0.15)
        while going():
            at = 0
            while at < 3:
                at += 1

    def lent():
        going, jobs = busy(0.15), [1]
        step = lambda own=jobs: going() or own.pop()
        while len(jobs) > 0:
            step()

    def counted():
        rounds = done = 0
        while done < 1:
            rounds += 1
            if rounds > 2_000_000:
                done = 1

    def wait(seconds):
        time.sleep(seconds)

    def rest():
        time.sleep(0.6)
"""


def session_on(project, tests, **settings):
    project.write({"loops.py": LOOPS, "test_loops.py": f"import pytest, loops\n{tests}"})
    return pytest_runner(**settings).open(SymbolIndex(Sources(project.root)))


@pytest.mark.skipif(sys.platform == "win32", reason="It has no timer for CPU time.")
def test_an_endless_loop_is_told_from_a_long_one(project):
    tests = (
        "@pytest.mark.parametrize('n', range(1, 10))\n"
        "def test_find(n): loops.find(list(range(n)), n)\n"
        "@pytest.mark.parametrize('name', ['nested', 'lent', 'counted'])\n"
        "def test_long(name): getattr(loops, name)()\n"
    )
    with session_on(project, tests, test_timeout=600) as session:
        run = session.run(Job())
    told = "The loop at loops.py:5 never ends: it comes back to the same"
    assert [(f.hung, f.message.startswith(told)) for f in run.failures] == [(True, True)] * 9
    assert run.failures[0].frames[-1].function == "find"
    assert len(run.passed) == 3


def test_after_a_hang_only_tests_in_the_same_function_are_cut_short(project):
    tests = (
        "@pytest.mark.parametrize('seconds', [97, 98, 99, 0])\n"
        "def test_wait(seconds): loops.wait(seconds)\n"
        "def test_rest(): loops.rest()\n"
    )
    with session_on(project, tests, test_timeout=1) as session:
        run = session.run(Job())
    cut = "The test was stopped in `wait`, where test_loops.py::test_wait[97] had hung."
    assert "`test_timeout`" in run.failures[0].message
    if sys.platform != "win32":
        assert [failure.message for failure in run.failures[1:]] == [cut, cut]
    assert run.passed == ["test_loops.py::test_wait[0]", "test_loops.py::test_rest"]


def test_changed_source_gets_a_limit_from_the_usual_time(project, monkeypatch):
    monkeypatch.setattr("regreen_experts.runners.pytest.timings._LEAST_CHANGED_SECONDS", 0.3)
    with session_on(project, "def test_wait(): loops.wait(0)\n", test_timeout=600) as session:
        assert session.run(Job()).passed
        before = (project.root / "loops.py").read_text()
        after = before.replace("sleep(seconds)", "sleep(999)")
        (failure,) = session.run(Job(), (), Patch((Change("loops.py", before, after),))).failures
    assert failure.hung and "`test_timeout`" not in failure.message
