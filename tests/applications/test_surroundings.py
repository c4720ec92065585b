"""What an application's tests need around them: variables, a wrapper, git, data and ports."""

import os
import py_compile
import shlex
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from tests.applications.parts import free_port, workspace
from tests.server.workspaces.rows import (
    BUGGY,
    SHOP,
    TEST,
    assert_fixed,
    contents,
    left_running,
)


def test_arguments_and_variables_arrive_with_their_paths_moved(project, tmp_path):
    conftest = "def pytest_addoption(parser):\n    parser.addoption('--prices')\n"
    test = """
        import os, pathlib
        from shop import total

        def test_total(request):
            here = pathlib.Path(__file__).parent
            assert request.config.getoption("prices") == str(here / "prices")
            assert os.environ["URL"] == f"sqlite:///{here}/shop.db"
            assert os.environ["PYTHONPATH"].endswith(str(here / "lib"))
            assert (os.environ["MODE"], os.environ["NAME"]) == ("ours", "é #1")
            assert total(7, 5) == 12
        """
    (link := tmp_path / "opened").symlink_to(project.root)
    lines = [f"export PYTHONPATH={link}/lib", "", "MODE=theirs", "NAME='é #1' # a comment"]
    lines.append(f"URL=sqlite:///{project.root}/shop.db")
    project.write({"lib/shop.py": BUGGY, "conftest.py": conftest, "test_shop.py": test})
    project.write({"test.env": "\r\n".join(lines).encode("utf-8-sig")})
    editor = {
        "pytestArgs": [f"--prices={link}/prices"],
        "env": {"MODE": "ours"},
        "repository": {},
        "defaults": {"envFile": str(link / "test.env")},
    }
    assert_fixed(workspace(project, editor=editor).repairs.fix(Job()), "lib/shop.py")


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ({"env_file": "gone.env"}, "Can't read the `env_file` .*gone.env"),
        ({"env_file": "wide.env"}, "wide.env is not UTF-8"),
        ({"test_prefix": "false"}, "did not start through `false .*`. Check `test_prefix`"),
        ({"test_prefix": "env", "path_mapping": {"lib": "/app"}}, "must say where"),
        ({"runner": "django"}, "has no manage.py"),
    ],
)
def test_a_wrong_setting_is_named(project, flags, told):
    project.write(SHOP | {"wide.env": "A=1".encode("utf-16")})
    with pytest.raises(RegreenError, match=told):
        workspace(project, **flags).repairs.run_tests(Job())


@pytest.fixture
def wrapped(project, tmp_path):
    """Like a container: the project is only at another path, and no variable or signal gets in."""
    (app := tmp_path / "app").mkdir()
    root, there = shlex.quote(str(project.root)), shlex.quote(str(app))
    script = (
        f"mount --bind {root} {there} && cd / && mount -t tmpfs none {root} && trap '' INT &&"
        ' env -i PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 REGREEN_HOME="$REGREEN_HOME" setsid -w "$@"'
    )
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "wrapper"]
    return {"test_prefix": prefix, "path_mapping": {".": str(app)}, "python": sys.executable}


def test_through_a_wrapper_that_sees_another_path(project, tmp_path, wrapped):
    test = f"""
        import os, subprocess, sys

        sys.path.insert(0, {str(tmp_path / "app" / "lib")!r})
        from shop import total

        def test_total():
            assert os.listdir({str(project.root)!r}) == []
            assert os.environ["MODE"] == "ours"
            assert subprocess.check_output(["/usr/bin/git", "log", "--format=%s"]) == b"First\\n"
            assert total(7, 5) == 12
        """
    project.write({"lib/shop.py": BUGGY, "test_shop.py": test}).commit("First")
    before = contents(project.root)
    repair = workspace(project, env={"MODE": "ours"}, **wrapped).repairs.fix(Job())
    assert_fixed(repair, "lib/shop.py")
    assert repair.run.imported == {"lib/shop.py", "test_shop.py"}
    assert contents(project.root) == before
    assert left_running() == []


def test_changed_code_is_confined_behind_a_wrapper_too(project, tmp_path, wrapped):
    (decoy := tmp_path / "decoy").touch()
    own = workspace(project.write(SHOP), **wrapped)
    harmful = f"import subprocess\nsubprocess.run(['/bin/rm', {str(decoy)!r}])\n"
    with own.testing.runner().open(own.snapshot()) as session:
        run = session.run(Job(), (), Patch((Change("shop.py", BUGGY, harmful + BUGGY),)))
    assert run.denied == (f"remove {decoy}",) and decoy.exists()


SERVED = """
    import os, pathlib, signal, subprocess, sys, time
    import pytest

    SERVER = "import socket, time; s = socket.create_server(('127.0.0.1', PORT))"
    SERVER += "; print(); time.sleep(300)"
    MARKS = pathlib.Path(FOLDER)

    @pytest.fixture(scope="session")
    def service():
        command = [sys.executable, "-Suc", SERVER]
        server = subprocess.Popen(command, stdout=-1, start_new_session=True)
        server.stdout.readline()
        yield
        (MARKS / "interrupted").touch()
        time.sleep(DAWDLE)
        server.terminate()
        server.wait()

    def test_served(service):
        with open(MARKS / "runs", "a") as runs:
            runs.write(".")
            assert runs.tell() > QUICK
        (MARKS / "started").touch()
        time.sleep(300)
    """


@pytest.mark.parametrize("when", ["fresh", "warm", "stubborn", "wrapped"])
def test_cancelling_lets_a_fixture_stop_its_service(project, tmp_path, when, request):
    port, test = free_port(), SERVED.replace("FOLDER", repr(str(tmp_path)))
    blanks = {"PORT": port, "DAWDLE": 300 * (when == "stubborn"), "QUICK": int(when == "warm")}
    for blank, value in blanks.items():
        test = test.replace(blank, str(value))
    project.write({"test_served.py": test})
    flags = request.getfixturevalue("wrapped") if when == "wrapped" else {}
    flags["allow_writes"] = [str(tmp_path)]
    job = Job()
    with ThreadPoolExecutor(1) as pool:
        fixing = pool.submit(workspace(project, **flags).repairs.fix, job)
        while not ((tmp_path / "started").exists() or fixing.done()):
            time.sleep(0.02)
        (tmp_path / "interrupted").unlink(missing_ok=True)
        job.cancel()
        with pytest.raises(Cancelled):
            fixing.result()
    assert (tmp_path / "interrupted").exists()
    assert left_running() == []
    socket.create_server(("127.0.0.1", port)).close()


@pytest.mark.parametrize("folder", [".", "services/shop"])
def test_git_answers_as_in_the_original_which_is_not_changed(project, folder, monkeypatch):
    test = """
        import subprocess

        def git(*words):
            identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.invalid"]
            return subprocess.check_output(["git", *identity, *words], text=True).strip()

        def test_git():
            assert git("describe", "--tags", "--dirty") == "v1"
            assert git("status", "--short", ":/") == "?? new.txt"
            git("add", "new.txt")
            git("commit", "-m", "Second")
            git("tag", "v2")
        """
    project.write(
        {f"{folder}/test_git.py": test, f"{folder}/.regreen/notes/a.txt": "", "doc/a": ""}
    )
    project.commit().git("tag", "v1")
    before = contents(project.write({f"{folder}/new.txt": "new"}).root)
    top, project.root = project.root, project.root / folder
    monkeypatch.setenv("GIT_DIR", str(top / ".git"))
    own = workspace(project)
    with own.testing.runner().open(own.snapshot()) as session:
        assert [session.run(Job()).failures for _ in range(2)] == [(), ()]
    assert contents(top) == before


def test_a_huge_ignored_folder_is_neither_copied_nor_changed(project):
    test = """
        import os, shutil

        def test_data():
            assert os.path.getsize("data/raw/0.bin") == 5 << 30 and os.path.islink("data/raw/0.bin")
            assert len(os.listdir("data/many")) == 400
            open("data/raw/result", "x").close()
            with open("data/index.txt", "a") as index:
                assert index.tell() == 3
                index.write("more")
            shutil.rmtree("data/raw")
        """
    project.write({"test_data.py": test, ".gitignore": "data/", "data/index.txt": "old"})
    project.write({f"data/many/{n}": "" for n in range(400)})
    project.write({f"data/raw/{n}.bin": "" for n in range(4)})
    for path in (project.root / "data/raw").iterdir():
        with path.open("r+b") as sparse:
            sparse.truncate(5 << 30)

    def stamps():
        return {p: (p.stat().st_size, p.stat().st_mtime_ns) for p in project.root.rglob("*")}

    before, own = stamps(), workspace(project)
    with own.testing.runner().open(own.snapshot()) as session:
        assert [session.run(Job()).failures for _ in range(2)] == [(), ()]
    assert stamps() == before


def test_slow_tests_that_share_a_sqlite_file_take_turns(project, tmp_path):
    test = f"""
        import sqlite3, time
        from shop import total

        def test_total():
            database = sqlite3.connect({str(tmp_path / "shared.db")!r}, timeout=0)
            try:
                database.execute("BEGIN EXCLUSIVE")
                with open({str(tmp_path / "runs")!r}, "ab") as runs:
                    runs.write(b".")
                    # The first runs last long enough for another worker to start beside them.
                    time.sleep(1.5 if runs.tell() < 3 else 0.05)
            except sqlite3.OperationalError:
                open({str(tmp_path / "clash")!r}, "w").close()
                raise
            finally:
                database.close()
            assert total(7, 5) == 12
        """
    project.write({"shop.py": BUGGY, "test_shop.py": test})
    assert_fixed(workspace(project, workers=4, allow_writes=[str(tmp_path)]).repairs.fix(Job()))
    assert not (tmp_path / "clash").exists()


def test_a_time_out_is_retried_and_never_remembered(project, tmp_path):
    stall = f"""
    import os, time
    if total(7, 5) == 12 and not os.path.exists(mark := {str(tmp_path / "stalled")!r}):
        open(mark, "w").close()
        time.sleep(300)
    assert"""
    project.write(SHOP | {"test_shop.py": TEST.replace("\n    assert", stall)})
    own = workspace(project, allow_writes=[str(tmp_path)])
    assert_fixed(own.repairs.fix(Job()))
    assert (tmp_path / "stalled").exists()
    assert own.notes.all() == []


def test_rewritten_assertions_are_borrowed_and_point_into_the_copy(project):
    test = """
        import pathlib

        def test_lent():
            assert test_lent.__code__.co_filename == __file__
            [name] = [own.name for own in pathlib.Path("__pycache__").glob("test_lent.*")]
            assert name.endswith(".lent.pyc")
        """
    project.write({"test_lent.py": test, "test_edited.py": "def test_a():\n    assert 1 == 1\n"})
    os.utime(project.root / "test_lent.py", (1e9, 1e9))
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, "-m", "pytest", "--co"], cwd=project.root, env=variables)
    project.write({"test_edited.py": "def test_a():\n    assert 1 == 2\n"})
    outcomes = workspace(project).repairs.run_tests(Job()).outcomes
    assert outcomes == {"test_lent.py::test_lent": "passed", "test_edited.py::test_a": "failed"}


def test_only_current_bytecode_is_borrowed(project):
    test = TEST + "\ndef test_lent():\n    import marked\n    assert marked.FROM == 'old'\n"
    project.write({"shop.py": BUGGY.replace("-", "+"), "marked.py": "FROM = 'old'"})
    project.write({"test_shop.py": test})
    for name, text in (("marked.py", "FROM = 'new'"), ("shop.py", BUGGY)):
        path = project.root / name
        os.utime(path, (1e9, 1e9))
        compiled = py_compile.compile(str(path))
        project.write({name: text})
        # Both headers still fit. Only the first file looks older than its bytecode.
        os.utime(path, (1e9, 1e9 + 0.5))
        os.utime(compiled, (1e9, 1e9 + (0.75 if name == "marked.py" else 0.25)))
    outcomes = workspace(project).repairs.run_tests(Job()).outcomes
    assert outcomes == {"test_shop.py::test_total": "failed", "test_shop.py::test_lent": "passed"}
