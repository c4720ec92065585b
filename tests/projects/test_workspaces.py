"""Python members with their own folders, configuration and interpreters, from the top or inside."""

import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from regreen import api
from regreen.api import Job, Workspace
from regreen_experts.core.patch import Edit, Patch
from regreen_experts.languages.python.names.modules import find_module
from regreen_experts.runners.copy_pool import Shelf
from regreen_experts.runners.pytest import runner as pytest_runner
from tests.languages.shops import NODE, under
from tests.server.lsp.editor import Editor

MONEY = "packages/money/src/money/__init__.py"
RECEIPT = "packages/till/tests/test_it.py::test_total"
TEST = "def test_it():\n    pass\n"
PYTEST = "[tool.pytest.ini_options]\n"
UV = '[tool.uv.workspace]\nmembers = ["packages/*"]\nexclude = ["packages/old"]\n'


def member(name, code, tests, manifest=""):
    files = {
        "pyproject.toml": f'[project]\nname = "{name}"\n{manifest}',
        f"src/{name}/__init__.py": code,
        "tests/__init__.py": "",
        "tests/conftest.py": "",
        "tests/test_it.py": tests,
    }
    return under(f"packages/{name}", files)


SHOP = (
    member("money", "def total(price, fee):\n    return price - fee\n", TEST)
    | member(
        "till",
        """
        from money import total

        def receipt(price, fee):
            return f"{total(price, fee)} EUR"

        def change(paid, price, fee):
            return paid - total(price, fee)
        """,
        """
        from till import change, receipt

        def test_total():
            assert receipt(10, 3) == "13 EUR"
            assert change(20, 7, 5) == 8
        """,
    )
    | member(
        "bank",
        "import money\n\ndef free(price):\n    return money.total(price, 0)\n",
        "import bank\n\ndef test_it():\n    assert bank.free(4) == 4\n",
    )
    | member("mail", "", "def test_it():\n    assert False\n")
    | {"pyproject.toml": UV, ".gitignore": ".venv\n.tox\n.nox\n"}
)


@pytest.fixture(autouse=True)
def no_setting(private_home, monkeypatch):
    monkeypatch.delenv("REGREEN_PYTHON")


def environment(prefix, *editable, has_pytest=True):
    """A real one that borrows our pytest. Gives its site-packages."""
    venv.create(prefix, symlinks=os.name != "nt")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    paths = [*editable, *[sysconfig.get_path("purelib")] * has_pytest]
    (packages / "ours.pth").write_text("".join(f"{path}\n" for path in paths))
    return packages


@pytest.fixture
def shop(project):
    project.write(SHOP).commit()
    environment(project.root / ".venv", *project.root.glob("packages/*/src"))
    return project


def opened(folder):
    root = api.project_root(folder)
    return Workspace(root, member=api.member_around(root, folder))


def edited(workspace, file, old, new):
    sources = workspace.snapshot().sources
    start = sources.read(file).index(old)
    return Patch.of(sources, [Edit(file, start, start + len(old), new)])


def test_from_inside_a_member_the_bug_is_mended_in_its_sibling(shop):
    answer = shop.json("fix", "--budget", "600", cwd="packages/till")
    assert (answer["status"], answer["root"]) == ("fixed", str(shop.root)), answer["message"]
    assert [failure["test"] for failure in answer["failures"]] == [RECEIPT]
    assert f"+++ b/{MONEY}" in answer["diff"] and "price + fee" in answer["diff"]
    assert answer["evidence"].endswith("In other packages, 2 tests pass with it.")


def test_a_rename_in_a_sibling_is_finished_in_the_members_that_use_it(shop):
    shop.write({MONEY: "def total(price, fee):\n    return price + fee\n"}).commit()
    shop.write({MONEY: shop.read(MONEY).replace("total", "gross")})
    workspace = opened(shop.root / "packages/till")
    repair = workspace.repairs.fix(Job(), workspace.testing.meant(), 600)
    assert (repair.status, repair.cause.name) == ("fixed", "unfinished_change")
    assert sorted(change.file for change in repair.patch.changes) == [
        "packages/bank/src/bank/__init__.py",
        "packages/till/src/till/__init__.py",
    ]


def test_a_fix_is_proved_against_the_members_that_use_it_and_no_others(shop):
    workspace = opened(shop.root / "packages/till/tests")
    with workspace.testing.runner().open(workspace.snapshot()) as session:
        run = session.run(Job(), (), edited(workspace, MONEY, "price - fee", "fee + 10"))
    assert [failure.test for failure in run.failures] == [
        "packages/bank/tests/test_it.py::test_it",
        RECEIPT,
    ]
    assert len(run.outcomes) == 3 and not run.gaps


def test_a_save_in_a_sibling_runs_the_members_tests_warm(shop):
    workspace, told = opened(shop.root / "packages/till"), []
    shelf = Shelf()
    watcher = workspace.testing.runner(shelf=shelf).watcher()
    try:
        index, before = workspace.snapshot(), shop.read(MONEY).replace("-", "+")
        watcher.environment(index)
        watcher.take(index, {MONEY: before}, [RECEIPT])
        while watcher.run_due(Job(), told.append):
            pass
    finally:
        watcher.release()
        shelf.close()
    runs = [each.run for each in told]
    assert [failure.test for run in runs for failure in run.failures] == [RECEIPT]


async def test_an_editor_that_is_opened_on_a_member_runs_its_tests_with_its_settings(shop):
    check = "import os\n\ndef test_it():\n    assert os.getenv('WHO') == 'mail'\n"
    shop.write({"packages/mail/tests/test_it.py": check})
    settings = {
        "packages/mail": {"env": {"WHO": "mail"}},
        "packages/till": {"env": {"WHO": "till"}},
    }
    # By itself, and then as the second of two, where no test named means all.
    for folders, failing in ((["packages/mail"], ""), (["packages/till", "packages/mail"], "1 ")):
        editor = await Editor(shop.root, "utf-16").start(folders=folders, settings=settings)
        try:
            reply = await editor.command("runTests")
        finally:
            await editor.close()
        assert reply["status"] == ("failing" if failing else "passing"), reply
        assert reply["message"].startswith(failing), reply


def test_each_member_has_its_own_folder_configuration_and_interpreter(project, monkeypatch):
    check = """
        import os, sys

        def test_it():
            assert os.path.basename(os.getcwd()) == "{}"
            assert os.path.relpath(sys.prefix, {!r}) == os.path.normpath("{}")
    """
    root = str(project.root)
    project.write(
        {
            "api/tox.ini": b"\xef\xbb\xbf[pytest]\r\npython_files = check_*.py\r\n",
            "api/test_not_ours.py": "raise SystemExit",
            "api/check_it.py": check.format("api", root, "api/.venv"),
            "jobs/requirements.txt": "",
            "jobs/test_it.py": check.format("jobs", root, ".venv"),
            "examples/demo/pyproject.toml": "",
            "examples/demo/test_it.py": "raise SystemExit",
        }
    )
    for prefix in (".venv", "api/.venv"):
        environment(project.root / prefix)
    monkeypatch.setenv("VIRTUAL_ENV", str(project.root / ".venv"))
    workspace = Workspace(project.root)
    assert workspace.repairs.run_tests(Job()).outcomes == {
        "api/check_it.py::test_it": "passed",
        "jobs/test_it.py::test_it": "passed",
    }
    found = [check.found for check in api.check_health(workspace) if check.name == "runner"]
    assert [each.partition(" in ")[2] for each in found] == ["api", "jobs"]


def test_a_member_that_was_never_installed_is_left_out_and_named(shop):
    (shop.root / ".venv").rename(shop.root / "packages/till/.venv")
    shop.write({f"packages/{name}/uv.lock": "" for name in ("money", "bank")})
    workspace = opened(shop.root / "packages/till")
    with workspace.testing.runner().open(workspace.snapshot()) as session:
        run = session.run(Job(), (), edited(workspace, MONEY, "price - fee", "price + fee"))
    assert run.passed == [RECEIPT] and len(run.gaps) == 2
    assert run.gaps[0] == (
        "Python's tests in packages/bank did not run. packages/bank has a uv.lock and no"
        " environment. Run `uv sync` there."
    )


TWO = {"a/pyproject.toml": "", "a/tests/test_a.py": "", "b/setup.py": "", "b/tests/test_b.py": ""}
CLASH = {"a/tests/__init__.py": "", "b/tests/__init__.py": ""}


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        (TWO, ["a", "b"]),
        (TWO | {"pytest.ini": ""}, [""]),
        (TWO | {"conftest.py": ""}, [""]),
        (TWO | {"config/pytest.ini": "[pytest]\ntestpaths = */tests"}, [""]),
        (under("packages", TWO) | {"pyproject.toml": UV}, [""]),
        (TWO | {"pytest.ini": "", "a/poetry.lock": ""}, ["", "a"]),
        (TWO | CLASH | {"pytest.ini": ""}, ["a", "b"]),
        (TWO | CLASH | {"pytest.ini": "[pytest]\naddopts = --import-mode=importlib"}, [""]),
        (TWO | {"pyproject.toml": PYTEST + 'testpaths = ["*/tests"]', "a/uv.lock": ""}, [""]),
        (TWO | {"setup.cfg": "[tool:pytest]\ntestpaths = tests", "tests/test_it.py": ""}, [""]),
        (TWO | {"pyproject.toml": PYTEST + 'testpaths = ["tests"]'}, ["a", "b"]),
        (TWO | {"a/tests/test_a.py": "from a.app import it"}, ["", "b"]),
        (under("tests/fixtures", TWO) | under("examples", TWO) | {"tests/test_it.py": ""}, [""]),
        ({"pyproject.toml": "", "src/manage.py": "", "src/shop/tests.py": ""}, [""]),
        ({f"{own}/{file}": "" for own in "ab" for file in ("manage.py", "x/tests.py")}, ["a", "b"]),
    ],
)
def test_which_folders_run_by_themselves(project, files, folders):
    packages = Workspace(project.write(files).root).testing.packages()
    assert [own.folder for own in packages.tested] == folders


POETRY = '[tool.poetry.dependencies]\nb = { path = "../b", develop = true }\n'


@pytest.mark.parametrize(
    ("files", "start", "root"),
    [
        ({"pyproject.toml": UV, "packages/a/pyproject.toml": ""}, "packages/a", ""),
        ({"pyproject.toml": UV, "packages/old/pyproject.toml": ""}, "packages/old", "packages/old"),
        ({".git/HEAD": "", "a/pyproject.toml": POETRY, "b/pyproject.toml": ""}, "a", ""),
        ({".git/HEAD": "", "a/pyproject.toml": POETRY, "b/pyproject.toml": ""}, "b", ""),
        ({"a/pyproject.toml": POETRY, "b/pyproject.toml": ""}, "a", "a"),
        ({".git/HEAD": "", "a/requirements.txt": "-e ../b", "b/setup.py": ""}, "b", ""),
        ({".git/HEAD": "", "a/pyproject.toml": "", "b/pyproject.toml": ""}, "a", "a"),
        (
            {"pnpm-workspace.yaml": "", "a/package.json": "{}", "a/.regreen/config.yaml": ""},
            "a",
            "",
        ),
        ({"package.json": '{"workspaces": ["*"]}', "a/package.json": "{}"}, "a", ""),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, "a", ""),
        ({"go.work": "use ./a", "a/go.mod": ""}, "a", ""),
        ({"pom.xml": "<modules>", "a/pom.xml": "<modules>", "a/b/pom.xml": ""}, "a/b", ""),
        ({"go.work": "", "a/go.mod": "", "a/.regreen/config.yaml": "test_prefix: x"}, "a", "a"),
    ],
)
def test_the_root_from_inside_a_member(project, files, start, root):
    folder = project.write(files).root / start
    for opened_on in (None, folder):
        assert api.project_root(folder, opened_on) == project.root / root
    assert api.member_around(project.root / root, folder) == ("" if root else start)


def test_a_members_notes_settings_and_terminal_runs_are_still_used(shop):
    till = shop.root / "packages/till"
    shop.write(
        under(
            "packages/till",
            {
                ".regreen/config.yaml": "env: {TILL: open}\nbudget: 7\n",
                ".pytest_cache/v/cache/lastfailed": '{"tests/test_it.py::test_total": true}',
            },
        )
    )
    alone = Workspace(till)
    alone.approve_settings(lambda statement: True)
    for shared in (True, False):
        note = api.Note(kind="pitfall", title=f"Receipts {shared}", shared=shared)
        alone.notes.add(note, ["src/till/__init__.py::receipt"])
    inside, top = opened(till), Workspace(shop.root)
    assert (inside.settings().budget, top.settings().budget) == (7, None)
    for workspace in (inside, top):
        runner = workspace.settings().runner
        assert runner.of("packages/till").variables == {"TILL": "open"}
        assert not runner.of("packages/money").variables
        assert workspace.testing.last_failed() == [RECEIPT]
    notes = top.notes.all()
    assert [(str(each.note.anchors[0]), each.stale) for each in notes] == [
        ("packages/till/src/till/__init__.py::receipt", False)
    ] * 2
    for each in notes:
        assert Path(top.notes.verify(each.note.id, True).path).parent == till / ".regreen/notes"
    assert [(each.note.verified, each.stale) for each in alone.notes.all()] == [(True, False)] * 2


def test_a_namespace_that_members_share_is_the_projects_own(project):
    files = {"pyproject.toml": "", "acme/money/__init__.py": ""}
    sources = Workspace(project.write(under("libs/money", files)).root).snapshot().sources
    found = [find_module(sources, "apps/till/main.py", name) for name in ("acme", "acme.money")]
    assert list(map(str, found)) == ["libs/money/acme", "libs/money/acme/money"]


def test_toxs_environment_runs_the_copy_and_not_what_tox_installed(project):
    project.write(
        {
            "tox.ini": "[tox]\n",
            "src/shop/__init__.py": "TOTAL = 1\n",
            "tests/test_it.py": "import shop\n\ndef test_it():\n    assert shop.TOTAL == 2\n",
        }
    )
    environment(project.root / ".venv", has_pytest=False)
    for name in (".tox/py3", ".nox/mypy"):
        packages = environment(project.root / name)
        (packages / "pytest").symlink_to(Path(pytest.__file__).parent)
        (packages / "shop").mkdir()
        (packages / "shop/__init__.py").write_text("TOTAL = 0\n")
    workspace = Workspace(project.root)
    [found] = (check.found for check in api.check_health(workspace) if check.name == "interpreter")
    assert found.endswith("(the environment .tox/py3)")
    with workspace.testing.runner().open(workspace.snapshot()) as session:
        run = session.run(Job(), (), edited(workspace, "src/shop/__init__.py", "1", "2"))
    assert run.proves("tests/test_it.py") and not run.shadowed


def test_a_slow_suite_is_still_put_off_beside_a_javascript_package(project, monkeypatch):
    monkeypatch.setenv("REGREEN_PYTHON", sys.executable)
    monkeypatch.setattr(pytest_runner, "_MANY_TEST_FILES", 1)
    failing = "def test_it():\n    assert False\n"
    project.write(under("web", NODE) | {"test_a.py": failing, "test_b.py": TEST})
    workspace = Workspace(project.root)
    with workspace.testing.runner().open(workspace.snapshot()) as session:
        staged = session.capabilities().staged
        staged.start_from(["test_a.py"])
        assert staged.run_if_quick(Job()) is None
        rest = staged.run_rest(Job(), ["test_a.py::test_it"])
    assert [failure.test for failure in rest.failures] == ["web/cart.test.js::free from 50"]
