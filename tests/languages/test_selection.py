"""Every test runs, whatever a runner was told; or else no patch is `fixed`."""

import json
import sys

import pytest

from regreen.api import Workspace
from regreen_experts.core.job import Job
from tests.languages.shops import GO, JAVA, JEST, NODE, VITEST, install, package, under
from tests.languages.test_packages import NODE_TEST, only_node  # noqa: F401

MEND = ("cart.js", "> 50", ">= 50")
ONE_MORE = {"more.test.js": "test('more', () => {});"}


@pytest.mark.parametrize(
    ("script", "configuration", "arguments"),
    [
        ("jest -o -b 1 --changedSince main", {}, ["--shard", "1/2"]),
        ("jest --findRelatedTests cart.js", {"onlyChanged": True, "bail": 1}, []),
        ("jest", {"onlyFailures": True}, ["--lastCommit"]),
    ],
)
def test_jest_runs_all(sit, project, script, configuration, arguments):
    files = JEST | ONE_MORE | {"package.json": package(script, jest=configuration)}
    install(project.write(files).commit(), "jest")
    assert len(sit({}, test_args=arguments).run().outcomes) == 3


@pytest.mark.parametrize(
    ("script", "configuration"),
    [
        ("vitest run --changed HEAD --bail 1 --shard=1/2", {}),
        ("vitest related src/cart.ts --run", {}),
        ("vitest", {"changed": True, "shard": "1/2", "bail": 1}),
    ],
)
def test_vitest_runs_all(sit, project, script, configuration):
    files = VITEST | ONE_MORE | {"package.json": package(script, type="module")}
    files["vitest.config.js"] = "export default " + json.dumps(
        {"test": configuration | {"globals": True}}
    )
    install(project.write(files | {".gitignore": "node_modules"}).commit(), "vitest")
    run = sit({}).run()
    assert (len(run.passed), len(run.failures)) == (2, 1)


def test_go_goes_on_after_a_failure(sit):
    assert sit(GO, test_args=["-failfast"]).run().passed == ["cart_test.go::TestOtherTotals"]


def test_maven_goes_on_after_a_failure(sit):
    run = sit(JAVA, test_args=["-Dsurefire.skipAfterFailureCount=1"]).run()
    assert set(run.outcomes.values()) == {"passed", "failed"}


def test_a_focused_test_leaves_a_gap(sit, project):
    install(project, "jest")
    focused = JEST["cart.test.js"].replace('test("free', 'test.only("free')
    run = sit(JEST | {"cart.test.js": focused}).run(edit=MEND)
    assert run.gaps == ("`.only` in cart.test.js kept other tests from running.",)


@pytest.mark.parametrize(("option", "gaps"), [("--lf", 1), ("-x", 0)])
def test_a_command_that_chooses_its_tests_leaves_a_gap(sit, option, gaps):
    command = [sys.executable, "-m", "pytest", "--junitxml=a.xml", option]
    files = NODE | {"test_a.py": "def test_a():\n    pass\n"}
    assert len(sit(files, test_command=command, junit_xml="a.xml").run(edit=MEND).gaps) == gaps


@pytest.mark.usefixtures("only_node")
def test_a_missing_toolchain_is_a_doubt_only_where_the_patch_can_reach(project):
    def fix():
        return Workspace(project.root, flags={"budget": 600}).repairs.fix(Job(), [NODE_TEST])

    project.write(under("api", GO) | under("web", NODE) | under("app", JEST))
    assert fix().status == "fixed"
    project.write({"app/cart.js": "module.exports = require('../web/cart');"})
    repair = fix()
    assert repair.status == "doubtful"
    assert repair.doubt.startswith("The tests of Jest in app did not run.")


def test_tests_with_no_known_runner_leave_a_gap(sit):
    ava = {"package.json": package("ava"), "a.test.js": "it('a', () => require('../web'));"}
    shop = sit(under("web", NODE) | under("app", ava))
    [gap] = shop.run(edit=("web/cart.js", "> 50", ">= 50")).gaps
    assert gap.startswith("app/a.test.js did not run")
