"""Tests and candidates that misbehave."""

import pytest

from tests.server.workspaces.rows import (
    BUGGY,
    FIXED,
    SHOP,
    assert_fixed,
    contents,
    fix,
    left_running,
)


def test_state_that_a_run_leaves_behind_decides_no_verdict(project):
    # Either kind of state would let a wrong candidate pass, or make the right one fail.
    test = """
        from pathlib import Path
        from shop import total

        SEEN = []

        def test_total():
            mark = Path(__file__).with_name("mark")
            again = bool(SEEN) or mark.exists()
            SEEN.append(1)
            mark.touch()
            assert total(7, 5) == (35 if again else 12)
        """
    before = contents(project.write({"shop.py": BUGGY, "test_shop.py": test}).root)
    assert_fixed(fix(project))
    assert contents(project.root) == before


def test_tests_mock_what_a_runner_needs(project):
    conftest = """
        import os, socket, sys
        from unittest import mock
        import pytest

        socket.socket = None

        @pytest.fixture(autouse=True)
        def mocked():
            with (
                mock.patch("builtins.open", side_effect=OSError),
                mock.patch("time.time", return_value=0),
                mock.patch("time.monotonic", return_value=0),
                mock.patch("time.perf_counter", return_value=0),
                mock.patch("json.dumps", return_value=""),
                mock.patch("os.getcwd", return_value="/nowhere"),
                mock.patch.dict(os.environ, clear=True),
            ):
                assert sys.stdin.read() == "" and os.read(0, 1) == b""
                os.write(1, b"Content-Length: 5")
                yield
        """
    project.write(SHOP | {"conftest.py": conftest, "pytest.ini": "[pytest]\naddopts = -s"})
    answer = project.json("fix")
    assert answer["status"] == "fixed", answer["message"]


@pytest.mark.parametrize("fork", [True, False], ids=["forked", "spawned"])
def test_candidates_that_loop_swell_exit_or_crash_are_discarded(project, tmp_path, fork):
    # The first four wrong answers each end in another disaster, and the right one has to wait.
    test = f"""
        import ctypes, os
        from shop import total

        def loop():
            while True:
                pass

        def swell():
            held = []
            while len(held) < 20:
                held.append(b"x" * 50_000_000)

        DISASTERS = [loop, swell, lambda: os._exit(0), lambda: ctypes.string_at(0)]

        def test_total():
            answer = total(7, 5)
            for number, disaster in enumerate(DISASTERS if answer not in (2, 12) else ()):
                mark = os.path.join({str(tmp_path)!r}, f"disaster-{{number}}")
                if not os.path.exists(mark):
                    open(mark, "w").close()
                    disaster()
                    break
            assert answer == 12
        """
    project.write({"shop.py": BUGGY, "test_shop.py": test})
    limits = {"test_timeout": 1, "test_memory_mb": 500}
    assert_fixed(fix(project, fork=fork, allow_writes=[str(tmp_path)], **limits))
    assert len(list(tmp_path.glob("disaster-*"))) == 4
    assert left_running() == []


@pytest.mark.parametrize("fails", ["runs == 1", "runs % 2", "runs <= 2"])
def test_no_edit_takes_credit_for_a_lucky_run(project, tmp_path, fails):
    test = f"""
        from shop import total

        def test_total():
            with open({str(tmp_path / "runs")!r}, "a") as log:
                log.write(".")
                runs = log.tell()
            assert total(7, 5) and not {fails}
        """
    repair = fix(project.write({"shop.py": FIXED, "test_shop.py": test}))
    assert (repair.status, repair.patch.changes) == ("flaky", ())
    assert "test_total" in repair.message


def test_a_steady_failure_comes_before_more_that_are_chance(project, tmp_path):
    test = f"""
        import pytest

        @pytest.mark.parametrize("name", "abc")
        def test_lucky(name):
            with open({str(tmp_path / "runs")!r} + name, "a") as log:
                log.write(".")
                assert log.tell() > 1

        def test_steady():
            from shop import discount
        """
    repair = fix(project.write({"shop.py": FIXED, "test_shop.py": test}))
    assert {cause.name for cause in repair.causes} == {"flaky", "missing_code"}
    assert repair.cause.name == "missing_code"


def test_a_test_that_fails_only_after_another(project):
    test = """
        import shop

        def test_sale():
            shop.EXTRA.append(1)

        def test_total():
            assert shop.total(7, 5) == 12
        """
    source = "EXTRA = []\n\ndef total(price, tax):\n    return price + tax + sum(EXTRA)\n"
    repair = fix(project.write({"shop.py": source, "test_shop.py": test}))
    assert (repair.status, repair.patch.changes) == ("flaky", ())
    assert "alone" in repair.message
