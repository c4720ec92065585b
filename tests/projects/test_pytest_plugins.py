"""Tests that fake, fork, repeat or compile, under the oldest and the newest pytest."""

import os
import subprocess

import pytest

from regreen.api import Job, Workspace
from tests.following import User, short
from tests.languages.shops import TOOLS
from tests.languages.sitting import told
from tests.server.workspaces.rows import BUGGY, FIXED, assert_fixed, fix

PINNED = ("plugins-oldest", "plugins")
OLDEST, NEWEST = PINNED[0], os.environ.get("TEST_PLUGINS", PINNED[1])
RIGHT, WRONG = ("shop.py", "-", "+"), ("shop.py", "-", "*")

HOSTS = {
    "pytest.ini": """
        [pytest]
        addopts = --disable-socket --allow-unix-socket --timeout=60 -p no:flaky
        cache_dir = build/cache
        asyncio_mode = auto
        disable_test_id_escaping_and_forfeit_all_rights_to_community_support = true
        """,
    "test_faked.py": """
        import datetime, pathlib
        import freezegun, time_machine
        from shop import total

        def test_files(fs):
            fs.create_file("/prices/one", contents="7")
            assert total(int(pathlib.Path("/prices/one").read_text()), 5) == 12

        class TestKeptFake:
            def test_kept_files(self, fs_class):
                assert total(7, 5) == 12

            def test_free(self, fs_class):
                assert total(4, 0) == 4

        @freezegun.freeze_time("2007-01-01")
        def test_frozen():
            assert total(datetime.date.today().year, 5) == 2012

        @time_machine.travel(datetime.date(2007, 1, 1), tick=False)
        def test_travelled():
            assert total(datetime.date.today().year, 5) == 2012

        async def test_awaited():
            assert total(7, 5) == 12
        """,
    "test_forks.py": """
        import multiprocessing, os
        import pytest
        from shop import total

        @pytest.mark.forked
        def test_marked():
            assert total(7, 5) == 12

        @pytest.mark.forked
        def test_marked_and_free():
            assert total(4, 0) == 4

        def test_by_hand():
            if not (pid := os.fork()):
                os._exit(total(7, 5))
            assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 12

        def test_spawned():
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.apply(total, (7, 5)) == 12
        """,
    "test_repeated.py": """
        import itertools
        import pytest
        from shop import total

        tries = itertools.count(1)

        @pytest.mark.flaky(reruns=2)
        def test_third_time_lucky():
            assert total(next(tries) % 3, 0) == 0

        @pytest.mark.flaky(reruns=1)
        def test_never_lucky():
            assert total(7, 5) == 12

        BYTE = pytest.param("\\udc80", marks=pytest.mark.odd)

        @pytest.mark.parametrize("name", ["a\\0b", "c\\nd", BYTE, "\\x1b[0m\\u2028"])
        def test_named(name):
            assert total(7, 5) == 12, name
        """,
}
GREEN = {"test_free", "test_marked_and_free", "test_third_time_lucky"}
RED = sorted(
    [f"test_{name}" for name in ("files", "kept_files", "frozen", "travelled", "awaited")]
    + [f"test_{name}" for name in ("marked", "by_hand", "spawned", "never_lucky")]
    + [f"test_named[{name}]" for name in ("a\0b", "c\nd", "\\udc80", "\x1b[0m\u2028")]
)


def can_fork(python, folder):
    """pytest-forked has lagged behind pytest, and then fails every test by itself."""
    (test := folder / "test_nothing.py").write_text("def test_nothing():\n    pass\n")
    command = [python, "-m", "pytest", "--forked", test]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


@pytest.fixture
def use(private_home, monkeypatch, tmp_path):
    def environment(name):
        python = TOOLS / name / "bin/python"
        assert python.exists(), "Run `make pytest-plugins`."
        monkeypatch.setenv("REGREEN_PYTHON", str(python))
        if name not in PINNED and not can_fork(python, tmp_path):
            monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:pytest_forked")
        return python

    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    return environment


@pytest.mark.parametrize("environment", [OLDEST, NEWEST])
def test_results_are_pytests_own_and_each_test_screens(project, sit, use, environment):
    python = use(environment)
    own = sit(HOSTS | {"shop.py": BUGGY}, workers=1)
    # The newer pytest crashes as it writes a lone surrogate to its cache.
    unwritable = ["test_repeated.py::test_named[\\udc80]"] * (environment == NEWEST)
    command = [python, "-m", "pytest", "--tb=no", *["-k", "not odd"] * bool(unwritable)]
    subprocess.run(command, cwd=project.root, capture_output=True)
    run = own.run()
    failed = sorted(failure.test for failure in run.failures)
    assert failed == sorted(Workspace(project.root).testing.last_failed() + unwritable)
    assert sorted(map(short, failed)) == RED
    assert {short(test) for test, end in run.outcomes.items() if end == "passed"} == GREEN
    assert told(run)["test_forks.py::test_marked"] == ("AssertionError", "test_forks.py:7")

    passing = sorted(run.outcomes.keys() - failed)
    coverage = own.session.trace(Job(), failed, passing)
    traced = coverage.failing | coverage.passing
    assert [test for test in run.outcomes if 2 not in traced[test].get("shop.py", ())] == []
    trials = [(own.edit(*edit),) for edit in (RIGHT, WRONG)]
    screened = dict(own.session.screen(Job(), trials, [*failed, *passing], run_all=True))
    assert screened[trials[0]].failed == ""
    assert set(screened[trials[1]].passed).isdisjoint(failed)


def test_the_live_loop_marks_them_before_the_whole_suite_runs(project, use):
    use(NEWEST)
    with User(project.write(HOSTS | {"shop.py": FIXED})) as user:
        assert user.save(rests=True) == []
        # How many get their turn in the warm process depends on the machine's speed.
        assert set() < set(user.edit("shop.py", "+", "-")) <= set(RED)
        assert user.save(rests=True) == RED
        assert user.edit("shop.py", "-", "+", rests=True) == []


def test_the_other_rerunning_plugin_with_subtests_under_gevent(project, sit, use):
    use(NEWEST)
    files = {
        "shop.py": BUGGY,
        "pytest.ini": "[pytest]\naddopts = -p no:rerunfailures",
        "conftest.py": "from gevent import monkey\nmonkey.patch_all()\n",
        "test_shop.py": """
            import itertools, gevent
            from flaky import flaky
            from shop import total

            tries = itertools.count(1)

            @flaky(max_runs=3)
            def test_lucky():
                assert total(next(tries) % 3, 0) == 0

            def test_green_thread():
                assert gevent.spawn(total, 7, 5).get() == 12

            def test_parts(subtests):
                for tax in (5, 0):
                    with subtests.test(tax=tax):
                        assert total(7, tax) == 7 + tax
            """,
    }
    own = sit(files, workers=1)
    run = own.run()
    assert told(run) == {
        "test_shop.py::test_green_thread": ("AssertionError", "test_shop.py:12"),
        "test_shop.py::test_parts": ("AssertionError", "test_shop.py:17"),
    }
    assert run.outcomes["test_shop.py::test_lucky"] == "passed"
    assert own.lines("test_shop.py::test_green_thread", "shop.py") == [2]
    assert own.passes(list(run.outcomes), RIGHT, WRONG) == [True, False]


def test_a_forked_test_that_hangs_or_crashes_fails_alone(project, sit, use):
    use(PINNED[1])
    test = """
        import os, time, pytest

        pytestmark = pytest.mark.forked

        def test_hangs():
            time.sleep(60)

        def test_crashes():
            os.abort()

        def test_passes():
            pass
        """
    run = sit({"test_shop.py": test}, test_timeout=1).run()
    assert told(run) == {
        "test_shop.py::test_hangs": ("Timeout", "test_shop.py:6"),
        "test_shop.py::test_crashes": ("Crash",),
    }
    assert run.outcomes["test_shop.py::test_passes"] == "passed"


def test_a_repair_under_a_fake_file_system(project, use):
    """With the guard that runs inside Python, which must not be faked either."""
    use(NEWEST)
    test = """
        import pytest
        from shop import read

        IDS = ["\\0", "\\n", "\\udc80"]

        @pytest.mark.parametrize("price,tax", [(10, 3), (7, 5), (4, 0)], ids=IDS)
        def test_read(fs, price, tax):
            fs.create_file("/prices/one", contents=str(price))
            assert read("/prices/one", tax) == price + tax
        """
    read = "\n\ndef read(path, tax):\n    with open(path) as f:\n"
    read += "        return total(int(f.read()), tax)\n"
    project.write({"shop.py": BUGGY + read, "test_shop.py": test})
    assert_fixed(fix(project, confinement="runtime"))


COMPILED = """
    from numba import njit

    @njit(OPTIONS)
    def total(price, tax):
        return price - tax

    def twice(price, tax):
        return 2 * total(price, tax)

    doubled = njit(twice)

    def bill(price):
        return doubled(price, 5)
    """
BILL = "from shop import bill\n\ndef test_bill():\n    assert bill(7) == 24\n"


def test_compiled_functions_are_traced_and_screened(project, sit, use):
    use(NEWEST)
    own = sit({"shop.py": COMPILED.replace("OPTIONS", "cache=True"), "test_shop.py": BILL})
    assert {5, 8, 13} <= set(own.lines("test_shop.py::test_bill", "shop.py"))
    assert own.passes(["test_shop.py::test_bill"], WRONG, RIGHT) == [False, True]


def test_the_live_loop_compiles_an_edited_function_again(project, use):
    use(NEWEST)
    source = COMPILED.replace("OPTIONS", "'i8(i8, i8)'")
    with User(project.write({"shop.py": source, "test_shop.py": BILL})) as user:
        assert user.save() == ["test_bill"]
        assert user.edit("shop.py", "-", "+") == []


@pytest.mark.parametrize(
    "made",
    [
        "lambda *given: FunctionType(code, {})(*given)",
        "FunctionType(code.replace(co_filename='<made>'), {})",
    ],
)
def test_a_swap_that_a_decorator_leaves_unused_is_noticed(project, sit, made):
    files = {
        "rebuilding.py": f"""
            from types import FunctionType

            kept = []

            def rebuilt(function):
                kept.append(function)
                code = function.__code__
                return {made}
            """,
        "shop.py": f"from rebuilding import rebuilt\n\n@rebuilt\n{BUGGY}",
        "test_shop.py": "from shop import total\n\ndef test_total():\n    assert total(7, 5) == 12",
    }
    own = sit(files)
    own.session.trace(Job(), ["test_shop.py::test_total"], [])
    assert own.passes(["test_shop.py::test_total"], WRONG, RIGHT) == [False, True]


@pytest.mark.parametrize("configured", [".", "shop/tests"])
def test_a_terminals_failures_are_read_from_pytests_own_root(project, configured):
    failing = "def test_a():\n    assert False\n"
    files = {"shop/tests/test_a.py": failing, "other/test_b.py": failing, "shop/setup.py": ""}
    project.write(files | {f"{configured}/pytest.ini": "[pytest]\ncache_dir = kept"}).commit()
    command = [os.environ["REGREEN_PYTHON"], "-m", "pytest"]
    subprocess.run(command, cwd=project.root / configured, capture_output=True)
    assert Workspace(project.root / "shop").testing.last_failed() == ["tests/test_a.py::test_a"]
