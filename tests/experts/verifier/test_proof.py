"""No `fixed` unless all of the project's tests ran, and no failure is excused unseen."""

import pytest

from regreen_experts.context.context import Context
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Patch
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.attempt import Candidate
from regreen_experts.evidence.results import Run
from regreen_experts.runners.project.dependents import Dependents
from regreen_experts.symbols import SymbolIndex
from regreen_experts.verifier.proof import Proof, with_gaps
from tests.runners import pytest_runner

CART = "def free(n):\n    return n > 50\n"
EDGE = "from cart import free\ndef test_edge():\n    assert free(50)\n"
OLD = "import pytest\nfrom cart import free\n{}\ndef test_old():\n    assert not free(50)\n"
FIX = Candidate(Patch((Change("cart.py", CART, CART.replace(">", ">=")),)), "model", "A change")
HOOK = "import pathlib, subprocess, pytest\n{}\ndef pytest_collection_modifyitems(items):\n    {}"
DROP = "items[:] = [item for item in items if item.name != 'test_old']"


def judged(project, files, mark="", baseline=lambda run: run, **settings):
    project.write({"cart.py": CART, "test_a.py": EDGE, "test_b.py": OLD.format(mark)} | files)
    index = SymbolIndex(Sources(project.root))
    with pytest_runner(**settings).open(index) as session:
        proof = Proof(Context(index, session, baseline=baseline(session.run(Job()))))
        return with_gaps(proof.keeps(Job(), FIX))


def test_the_options_that_stop_early_or_resume_are_turned_off(project):
    files = {"pytest.ini": "[pytest]\naddopts = -x --sw --lf --lfnf=none"}
    files["conftest.py"] = "def pytest_configure(config):\n    config.option.maxfail = 1"
    assert judged(project, files).reason.startswith("It breaks test_b.py::test_old")


@pytest.mark.parametrize(
    "plugin",
    [
        HOOK.format("", DROP),
        HOOK.format("", "items[-1].add_marker(pytest.mark.skip)"),
        HOOK.format("@pytest.hookimpl(hookwrapper=True)", f"yield; {DROP}"),
        "def pytest_ignore_collect(collection_path):\n"
        "    return collection_path.name == 'test_b.py' or None",
    ],
    ids=["drops", "skips", "wraps", "ignores"],
)
def test_an_unknown_plugin_that_chooses_tests_leaves_a_doubt(project, tmp_path, plugin):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/chooser.py").write_text(plugin)
    variables = {"PYTHONPATH": str(tmp_path / "site")}
    attempt = judged(project, {}, arguments=("-p", "chooser"), variables=variables)
    assert attempt.verdict == "doubtful" and attempt.reason.startswith("test_b.py")
    assert "did not run, since the plugin chooser chose" in attempt.reason


@pytest.mark.parametrize(
    ("first", "mark", "verdict"),
    [
        ("subprocess.run(['git', '--version'])", "", "doubtful"),
        ("pathlib.Path('.seen').read_text()", "", "doubtful"),
        ("pathlib.Path('quarantine.txt').read_text()", "", "unverified"),
        ("subprocess.run(['git', '--version'])", "@pytest.mark.slow", "unverified"),
    ],
    ids=["by git", "by the last run", "by a list", "by a marker"],
)
def test_what_a_project_always_leaves_out_is_no_gap(project, first, mark, verdict):
    files = {".gitignore": ".seen", ".seen": "", "quarantine.txt": ""}
    files["conftest.py"] = HOOK.format("", f"{first}; {DROP}")
    assert judged(project, files, mark).verdict == verdict


def test_a_failure_that_the_baseline_lacks_is_run_without_the_patch(project):
    def cut_short(run):
        return Run({"test_a.py::test_edge": "failed"}, run.failures[:1], complete=False)

    assert judged(project, {}, baseline=cut_short).verdict == "broke"
    always = {"test_b.py": "def test_old():\n    assert False"}
    assert judged(project, always, baseline=cut_short).verdict == "unverified"


def test_a_skipped_test_that_now_fails_is_not_excused(project):
    attempt = judged(project, {}, "@pytest.mark.skipif(not free(50), reason='')")
    assert (attempt.verdict, attempt.reason) == (
        "doubtful",
        "test_b.py::test_old fails with it, and did not fail without it.",
    )


@pytest.mark.parametrize(
    ("files", "changed", "reaches"),
    [
        ({}, "app/main.js", True),
        ({}, "lib/cart.js", False),
        ({}, "tool/cart.py", False),
        ({"app/package.json": '{"dependencies": {"@shop/lib": "*"}}'}, "lib/cart.js", True),
        ({"app/main.js": "require('../lib/cart')"}, "lib/cart.js", True),
        ({"app/main.js": "import 'ui'", "ui/a.js": "import '@shop/lib/a'"}, "lib/cart.js", True),
        ({"app/main.js": "spawn('python3', ['-m', 'tool'])"}, "tool/cart.py", True),
        ({"lib/cart.js": "require('../app/main')"}, "lib/cart.js", False),
    ],
)
def test_which_changes_reach_a_package(project, files, changed, reaches):
    names = {"app": "app", "lib": "@shop/lib", "ui": "ui"}
    project.write({f"{at}/package.json": f'{{"name": "{name}"}}' for at, name in names.items()})
    project.write(dict.fromkeys(("app/main.js", "lib/cart.js", "tool/cart.py"), "") | files)
    assert Dependents(Sources(project.root)).reach(["app/a.test.js"], [changed]) == reaches
